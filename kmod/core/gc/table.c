// SPDX-License-Identifier: GPL-2.0
/* One row for each collector, in the order that `alloclab list` shows them. */
#include "core/registry.h"

const struct allocator *const collectors[] = {
	NULL,
};
