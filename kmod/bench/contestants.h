/* SPDX-License-Identifier: GPL-2.0 */
/* The allocators that alloclab_bench.ko can time. */
#ifndef ALLOCLAB_BENCH_CONTESTANTS_H
#define ALLOCLAB_BENCH_CONTESTANTS_H

#include "bench/abi.h"
#include "bench/loops.h"

struct contestant {
	const char *name; /* NULL for ours, which go by their SPEC */
	int (*open)(void **context, struct bench_choice *choice);
	void (*close)(void *context);
	u64 (*run)(struct loop *loop, void *context, u32 side, u64 rounds);
};

const struct contestant *contestant_named(const char *name);

#endif
