/* SPDX-License-Identifier: GPL-2.0 */
/* What the buddy allocator's files share. buddy.c explains the idea. */
#ifndef ALLOCLAB_BUDDY_H
#define ALLOCLAB_BUDDY_H

#include "core/alloc/allocators.h"
#include "core/alloc/buddy_lists.h"

enum { BUDDY_MIN };

static inline struct buddy *buddy_of(struct heap *heap)
{
	return (struct buddy *)heap->state;
}

/* buddy.c */
bool buddy_take_smallest(struct heap *heap, u32 *order, u64 *offset);
void buddy_split(struct heap *heap, u64 offset, u32 order, u32 wanted);
void buddy_release(struct heap *heap, u64 offset, u32 order);

/* buddy_run.c */
u64 buddy_granted(const struct spec *spec, u64 size);
u64 buddy_alloc_run(struct heap *heap, const struct alloc_request *request, u64 most, u64 *offset);
void buddy_free_run(struct heap *heap, u64 size, u64 count, u64 offset);

/* buddy_inspect.c */
void buddy_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void buddy_gaps(struct heap *heap, struct gaps *gaps);
u64 buddy_reach(struct heap *heap);
u64 buddy_needs(struct heap *heap, u64 size);
walk_step buddy_next_free, buddy_next_bits, buddy_next_group;
const char *buddy_check(struct heap *heap);

#endif
