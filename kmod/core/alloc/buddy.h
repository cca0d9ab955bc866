/* SPDX-License-Identifier: GPL-2.0 */
/* The buddy allocator's state, and how its nodes are numbered. buddy.c explains the idea. */
#ifndef ALLOCLAB_BUDDY_H
#define ALLOCLAB_BUDDY_H

#include "core/alloc/allocators.h"
#include "core/bitset.h"

#define BUDDY_MAX_ORDERS 33

enum {
	BUDDY_MIN
};

struct buddy {
	u32 min_shift; /* order 0 is 1 << min_shift bytes */
	u32 orders;
	u64 usable; /* the arena, less a tail too small for a block */
	struct bitset free;
	u64 *live;
	struct order {
		u64 first; /* its first node */
		u64 free_blocks;
	} order[]; /* and one more, where the nodes end; then the bitmaps */
};

static inline struct buddy *buddy_of(struct heap *heap)
{
	return (struct buddy *)heap->state;
}

static inline u64 order_size(const struct buddy *buddy, u32 order)
{
	return 1ULL << (buddy->min_shift + order);
}

static inline u32 order_for(const struct buddy *buddy, u64 size)
{
	return highest_bit((size - 1) >> buddy->min_shift << 1 | 1);
}

static inline u64 node_at(const struct buddy *buddy, u32 order, u64 offset)
{
	return buddy->order[order].first + (offset >> (buddy->min_shift + order));
}

/* The block that `node` stands for. On entry *order is at most the node's own. */
static inline u64 node_offset(const struct buddy *buddy, u64 node, u32 *order)
{
	while (node >= buddy->order[*order + 1].first)
		++*order;
	return (node - buddy->order[*order].first) << (buddy->min_shift + *order);
}

/* buddy_inspect.c */
void buddy_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void buddy_gaps(struct heap *heap, struct gaps *gaps);
walk_step buddy_next_free, buddy_next_bits, buddy_next_group;
const char *buddy_check(struct heap *heap);

#endif
