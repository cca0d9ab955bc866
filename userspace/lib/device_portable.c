// SPDX-License-Identifier: GPL-2.0
/* The kernel home in a build without Linux: it can only say so. */
#include "lib/home.h"

static int refuse(struct alloclab *lab, const struct alloclab_options *options, char *why)
{
	return explain(why, -ENODEV,
		       "this build has no kernel arenas: use `make`, not `make host`");
}

const struct home kernel_home = { .open = refuse };
