// SPDX-License-Identifier: GPL-2.0
/* One row for each manual allocator, in the order that `alloclab list` shows them. */
#include "core/alloc/allocators.h"
#include "core/registry.h"

/* clang-format off */
const struct allocator *const manual_allocators[] = {
	&bump_allocator,
	&pool_allocator,
	&freelist_allocator,
	&bitmap_allocator,
	&buddy_allocator,
	&slab_allocator,
	&segfit_allocator,
	NULL,
};
/* clang-format on */
