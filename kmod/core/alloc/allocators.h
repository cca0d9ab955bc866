/* SPDX-License-Identifier: GPL-2.0 */
/* The manual allocators, for the table and for heaps that stack on them. */
#ifndef ALLOCLAB_ALLOCATORS_H
#define ALLOCLAB_ALLOCATORS_H

#include "core/heap.h"

extern const struct allocator bump_allocator;
extern const struct allocator pool_allocator;
extern const struct allocator freelist_allocator;
extern const struct allocator bitmap_allocator;
extern const struct allocator buddy_allocator;
extern const struct allocator slab_allocator;
extern const struct allocator segfit_allocator;

#endif
