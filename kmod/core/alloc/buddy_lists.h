/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The buddy allocator's free lists, and its record of the live blocks.
 *
 * Each block that could exist is a node of the tree. Nodes are numbered order by order, each order
 * by address, and each has a bit in two bitmaps: one of the live blocks, and one of the free. A
 * sorted list is then an order's bits in turn, and adding to it or deleting from it takes no walk.
 * Nothing is kept in the blocks themselves, where a client could overwrite it.
 *
 * A list's first block is often its only one. So it is kept apart from the others, and then a
 * split or a merge touches no bitmap at all.
 */
#ifndef ALLOCLAB_BUDDY_LISTS_H
#define ALLOCLAB_BUDDY_LISTS_H

#include "base/bitset.h"

#define BUDDY_MAX_ORDERS 33

/* One order. Linux's is a struct free_area. */
struct buddy_area {
	u64 first; /* the offset of its lowest free block, or ALLOCLAB_NONE */
	u64 size;  /* of a block: 1 << shift */
	u64 first_node;
	u32 shift;
	u32 nr_others; /* how many more are free; each is a member of buddy->others */
};

struct buddy {
	u64 usable; /* the heap, less a tail too small for a block */
	u32 nr_orders;
	u32 min_shift; /* the smallest block is 2^min_shift bytes */
	struct bitset others;
	unsigned long *live;
	struct buddy_area area[]; /* and one more, where the nodes end; then the bitmaps */
};

/* For a heap of `size` bytes. The lists start empty, in buddy_lists_bytes() of zeroed memory. */
u64 buddy_lists_bytes(u64 size, u64 smallest);
void buddy_init_lists(struct buddy *buddy, u64 size, u64 smallest);

static inline u64 block_size(const struct buddy *buddy, u32 order)
{
	return buddy->area[order].size;
}

static inline u64 node_at(const struct buddy *buddy, u64 offset, u32 order)
{
	return buddy->area[order].first_node + (offset >> buddy->area[order].shift);
}

static inline u64 node_offset(const struct buddy *buddy, u64 node, u32 order)
{
	return (node - buddy->area[order].first_node) << buddy->area[order].shift;
}

/* ---- The free lists. From here on, `offset` is a multiple of the order's size. ---- */

static inline bool free_list_empty(const struct buddy *buddy, u32 order)
{
	return buddy->area[order].first == ALLOCLAB_NONE;
}

static inline u64 free_list_first(const struct buddy *buddy, u32 order)
{
	return buddy->area[order].first;
}

static inline u64 nr_free(const struct buddy *buddy, u32 order)
{
	return buddy->area[order].nr_others + !free_list_empty(buddy, order);
}

static inline bool is_free(const struct buddy *buddy, u64 offset, u32 order)
{
	const struct buddy_area *area = &buddy->area[order];

	return offset == area->first ||
	       (area->nr_others && bitset_has(&buddy->others, node_at(buddy, offset, order)));
}

static inline void add_to_free_list(struct buddy *buddy, u64 offset, u32 order)
{
	struct buddy_area *area = &buddy->area[order];

	if (unlikely(!free_list_empty(buddy, order))) {
		bitset_add(&buddy->others, node_at(buddy, max(offset, area->first), order));
		area->nr_others++;
		offset = min(offset, area->first);
	}
	area->first = offset;
}

static inline void del_from_free_list(struct buddy *buddy, u64 offset, u32 order)
{
	struct buddy_area *area = &buddy->area[order];
	u64 node;

	if (likely(!area->nr_others)) {
		area->first = ALLOCLAB_NONE;
		return;
	}
	node = node_at(buddy, offset, order);
	if (offset == area->first) {
		node = bitset_next(&buddy->others, node);
		area->first = node_offset(buddy, node, order);
	}
	bitset_remove(&buddy->others, node);
	area->nr_others--;
}

/* ---- The live blocks ---- */

static inline bool is_live(const struct buddy *buddy, u64 offset, u32 order)
{
	return test_bit(node_at(buddy, offset, order), buddy->live);
}

static inline void set_live(struct buddy *buddy, u64 offset, u32 order)
{
	__set_bit(node_at(buddy, offset, order), buddy->live);
}

static inline void clear_live(struct buddy *buddy, u64 offset, u32 order)
{
	__clear_bit(node_at(buddy, offset, order), buddy->live);
}

#endif
