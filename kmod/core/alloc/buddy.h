/* SPDX-License-Identifier: GPL-2.0 */
/* The buddy allocator's state, and how its nodes are numbered. buddy.c explains the idea. */
#ifndef ALLOCLAB_BUDDY_H
#define ALLOCLAB_BUDDY_H

#include "core/alloc/allocators.h"
#include "base/bitset.h"

#define BUDDY_MAX_ORDERS 33

enum { BUDDY_MIN };

/*
 * An order's free set. Its lowest block is the next to be handed out, and is usually the only one,
 * so it is kept apart: then a split or a merge touches no bitmap at all.
 */
struct order {
	u64 lowest; /* an offset, or ALLOCLAB_NONE */
	u64 size;   /* of a block; 0 after the last order */
	u64 first_node;
	u32 shift;
	u32 others; /* how many more are free; each is a member of buddy->others */
};

struct buddy {
	u64 usable; /* the arena, less a tail too small for a block */
	u32 orders;
	struct bitset others;
	unsigned long *live;
	struct order order[]; /* and one more, to end them; then the bitmaps */
};

static inline struct buddy *buddy_of(struct heap *heap)
{
	return (struct buddy *)heap->state;
}

/* Each block that could exist is a node. They are numbered order by order, each by address. */
static inline u64 node_at(const struct order *order, u64 offset)
{
	return order->first_node + (offset >> order->shift);
}

static inline u64 node_offset(const struct order *order, u64 node)
{
	return (node - order->first_node) << order->shift;
}

/* In these two, `offset` is a multiple of the order's size. */
static inline bool is_free(const struct buddy *buddy, const struct order *order, u64 offset)
{
	return offset == order->lowest ||
	       (order->others && bitset_has(&buddy->others, node_at(order, offset)));
}

static inline bool is_live(const struct buddy *buddy, const struct order *order, u64 offset)
{
	return test_bit(node_at(order, offset), buddy->live);
}

/* buddy_inspect.c */
void buddy_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void buddy_gaps(struct heap *heap, struct gaps *gaps);
u64 buddy_reach(struct heap *heap);
u64 buddy_needs(struct heap *heap, u64 size);
walk_step buddy_next_free, buddy_next_bits, buddy_next_group;
const char *buddy_check(struct heap *heap);

#endif
