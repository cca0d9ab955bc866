// SPDX-License-Identifier: GPL-2.0
/*
 * The buddy allocator.
 *
 * Every block is a power of two in size, and starts at a multiple of its size. A block that is too
 * large is split into two halves, each the other's buddy. When both are free they merge again.
 * The possible blocks form a tree, in which two buddies' numbers differ only in the last bit:
 *
 *   order 2  |                 split                 |
 *   order 1  |       split       |       free        |       after one request of the
 *   order 0  |  live   |  free   |    -    |    -    |       smallest size
 *
 * The nodes are numbered order by order, each order by address, and two bits describe each: is it
 * a free block, and is it a live one? So "the smallest order that has a free block, and the lowest
 * address in it" is simply the next member of the free set. An arena that is not a power of two
 * is several trees, largest first; the buddy of a root is a spare node that is never free.
 *
 * Invariants: each usable byte lies in exactly one free or live block; no two buddies are free.
 * Costs: alloc and free take a step for each order that they cross. Metadata is 4 bits for each
 * smallest block. Rounding up wastes as much as half of a block.
 */
#include "core/alloc/buddy.h"

static __always_inline void add_free(struct buddy *buddy, u32 order, u64 node)
{
	bitset_add(&buddy->free, node);
	buddy->order[order].free_blocks++;
}

static __always_inline void remove_free(struct buddy *buddy, u32 order, u64 node)
{
	bitset_remove(&buddy->free, node);
	buddy->order[order].free_blocks--;
}

/* ---- Splitting and merging ---- */

/* Halves a block until it is of order `to`, keeping the low half and freeing the high. */
static __always_inline void split(struct heap *heap, u64 offset, u32 from, u32 to)
{
	struct buddy *buddy = buddy_of(heap);

	while (from-- > to) {
		add_free(buddy, from, node_at(buddy, from, offset) + 1);
		count_split(heap, offset, order_size(buddy, from + 1), order_size(buddy, from));
	}
}

/* Takes the free buddy of a block, and returns the offset of the two together. */
static __always_inline u64 merge(struct heap *heap, u64 offset, u32 order)
{
	struct buddy *buddy = buddy_of(heap);
	u64 half = order_size(buddy, order);

	remove_free(buddy, order, node_at(buddy, order, offset) ^ 1);
	count_merge(heap, offset & ~half, 2 * half, half);
	return offset & ~half;
}

static __always_inline void release(struct heap *heap, u64 offset, u32 order)
{
	struct buddy *buddy = buddy_of(heap);

	while (bitset_has(&buddy->free, node_at(buddy, order, offset) ^ 1))
		offset = merge(heap, offset, order++);
	add_free(buddy, order, node_at(buddy, order, offset));
}

/* Takes the best free block of at least order `least`. Returns false if there is none. */
static __always_inline bool take(struct heap *heap, u32 least, u64 *offset, u32 *order)
{
	struct buddy *buddy = buddy_of(heap);
	u64 node;

	if (least >= buddy->orders)
		return false;
	node = bitset_next(&buddy->free, buddy->order[least].first);
	if (node == BITSET_NONE) {
		count_searched(heap, buddy->orders - least);
		return false;
	}
	*order = least;
	*offset = node_offset(buddy, node, order);
	remove_free(buddy, *order, node);
	count_searched(heap, *order - least + 1);
	return true;
}

/* ---- Requests ---- */

static enum alloclab_status buddy_alloc(struct heap *heap, u64 size, u64 align, struct block *block)
{
	struct buddy *buddy = buddy_of(heap);
	u32 order = order_for(buddy, larger(size, align)), found;
	u64 offset;

	if (!take(heap, order, &offset, &found))
		return ALLOCLAB_NO_MEMORY;
	*block = (struct block){ offset, order_size(buddy, order) };
	bits_set(buddy->live, node_at(buddy, order, offset));
	split(heap, offset, found, order);
	return ALLOCLAB_OK;
}

static enum alloclab_status buddy_free(struct heap *heap, u64 offset, u64 *size)
{
	struct buddy *buddy = buddy_of(heap);

	/* Several orders can start at one offset, but at most one of them is live. */
	for (u32 order = 0; order < buddy->orders; order++) {
		u64 node = node_at(buddy, order, offset);

		if (offset & (order_size(buddy, order) - 1))
			break;
		if (bits_test(buddy->live, node)) {
			*size = order_size(buddy, order);
			bits_clear(buddy->live, node);
			release(heap, offset, order);
			return ALLOCLAB_OK;
		}
	}
	return ALLOCLAB_INVALID_FREE;
}

/* A block shrinks by splitting, and grows if at each order it is the low half and the high is free.
 */
static bool buddy_resize(struct heap *heap, struct block *block, u64 size)
{
	struct buddy *buddy = buddy_of(heap);
	u32 from = order_for(buddy, block->size);
	u32 to = order_for(buddy, larger(size, heap->spec.value[SPEC_ALIGN]));

	for (u32 order = from; order < to; order++) {
		u64 node = node_at(buddy, order, block->offset);

		if (node & 1 || !bitset_has(&buddy->free, node + 1))
			return false;
	}
	bits_clear(buddy->live, node_at(buddy, from, block->offset));
	for (u32 order = from; order < to; order++)
		merge(heap, block->offset, order);
	split(heap, block->offset, from, to);
	bits_set(buddy->live, node_at(buddy, to, block->offset));
	block->size = order_size(buddy, to);
	return true;
}

/* ---- Runs: one large block serves as many small ones, with no splits between them ---- */

static u64 buddy_granted(const struct spec *spec, u64 size)
{
	return 1ULL << log2_up(larger(size, spec->value[BUDDY_MIN]));
}

static u64 buddy_alloc_run(struct heap *heap, u64 size, u64 most, u64 *offset)
{
	struct buddy *buddy = buddy_of(heap);
	u32 order = order_for(buddy, size), found, kept;
	u64 first, count;

	if (!take(heap, order, offset, &found))
		return 0;
	kept = smaller(found, order + highest_bit(most));
	split(heap, *offset, found, kept);
	first = node_at(buddy, order, *offset);
	count = 1ULL << (kept - order);
	bits_fill(buddy->live, first, first + count, true);
	return count;
}

static void buddy_free_run(struct heap *heap, u64 size, u64 count, u64 offset)
{
	struct buddy *buddy = buddy_of(heap);
	u64 first = node_at(buddy, order_for(buddy, size), offset);

	bits_fill(buddy->live, first, first + count, false);
	for (u64 end = offset + count * size; offset < end;) {
		u32 shift = lowest_bit(offset | 1ULL << highest_bit(end - offset));

		release(heap, offset, shift - buddy->min_shift);
		offset += 1ULL << shift;
	}
}

/* ---- Setting up ---- */

static u32 count_orders(u64 leaves)
{
	return leaves ? highest_bit(leaves) + 1 : 0;
}

/* One spare, then an even number, so that buddies' numbers pair up in each order. */
static u64 count_nodes(u64 leaves, u32 order)
{
	return align_up((leaves >> order) + 1, 2);
}

static u64 buddy_state_bytes(const struct spec *spec, u64 size)
{
	u64 leaves = size / spec->value[BUDDY_MIN], nodes = 0;
	u32 orders = count_orders(leaves);

	for (u32 order = 0; order < orders; order++)
		nodes += count_nodes(leaves, order);
	return sizeof(struct buddy) + (orders + 1) * sizeof(struct order) + bitset_bytes(nodes) +
	       bits_words(nodes) * sizeof(u64);
}

static int buddy_setup(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u64 leaves = heap->size / heap->spec.value[BUDDY_MIN];
	struct order *end;

	buddy->min_shift = highest_bit(heap->spec.value[BUDDY_MIN]);
	buddy->orders = count_orders(leaves);
	buddy->usable = leaves << buddy->min_shift;
	for (u32 order = 0; order < buddy->orders; order++)
		buddy->order[order + 1].first =
			buddy->order[order].first + count_nodes(leaves, order);
	end = &buddy->order[buddy->orders];
	buddy->live = bitset_init(&buddy->free, (u64 *)(end + 1), end->first);

	/* Each 1 in the binary number of leaves is a root: the last node of its order. */
	for (u32 order = 0; order < buddy->orders; order++)
		if (leaves >> order & 1)
			add_free(buddy, order, buddy->order[order].first + (leaves >> order) - 1);
	return 0;
}

static const struct setting buddy_settings[] = {
	[BUDDY_MIN] = { "min", "the smallest block", .least = 16, .most = 1 << 30, .pow2 = true,
			.preset = 16 },
	{ NULL },
};

const struct allocator buddy_allocator = {
	.name = "buddy",
	.summary = "blocks of powers of two, split in halves and merged again",
	.settings = buddy_settings,
	.state_bytes = buddy_state_bytes,
	.setup = buddy_setup,
	.alloc = buddy_alloc,
	.free = buddy_free,
	.resize = buddy_resize,
	.granted = buddy_granted,
	.alloc_run = buddy_alloc_run,
	.free_run = buddy_free_run,
	.extent = buddy_extent,
	.gaps = buddy_gaps,
	.walk[ALLOCLAB_WALK_FREELIST] = buddy_next_free,
	.walk[ALLOCLAB_WALK_BITMAP] = buddy_next_bits,
	.walk[ALLOCLAB_WALK_GROUPS] = buddy_next_group,
	.check = buddy_check,
};
