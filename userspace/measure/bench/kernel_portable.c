// SPDX-License-Identifier: GPL-2.0
/* The kernel's benchmarks in a build without Linux: it can only say so. */
#include "measure/bench/bench.h"

int bench_kernel(struct bench *bench, char *why)
{
	return explain(why, -ENODEV, "this build has no guests: use `make`, not `make host`");
}
