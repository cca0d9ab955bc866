// SPDX-License-Identifier: GPL-2.0
/*
 * The buddy allocator.
 *
 * Every block is a power of two in size, and starts at a multiple of its size. A block that is too
 * large is split into two halves, each the other's buddy. When both are free they merge again.
 * The possible blocks form a tree, in which two buddies' offsets differ only in one bit:
 *
 *   order 2  |                 split                 |
 *   order 1  |       split       |       free        |       after one request of the
 *   order 0  |  live   |  free   |    -    |    -    |       smallest size
 *
 * Each order has a set of its free blocks, and a bitmap of its live ones. A request takes the
 * lowest block of the smallest order that has any. An arena that is not a power of two is several
 * trees, largest first; the buddy of a root would reach past the arena, so it is never free.
 *
 * Invariants: each usable byte lies in exactly one free or live block; no two buddies are free.
 * Costs: alloc and free take a step for each order that they cross. Metadata is 4 bits for each
 * smallest block. Rounding up wastes as much as half of a block.
 */
#include "core/alloc/buddy.h"

/* The order of blocks of at least `size` bytes, or the end of the orders. */
static __always_inline struct order *order_for(struct buddy *buddy, u64 size)
{
	u32 index = ilog2((size - 1) >> buddy->order[0].shift << 1 | 1);

	return &buddy->order[min(index, buddy->orders)];
}

/* ---- The free sets ---- */

static __always_inline void add_free(struct buddy *buddy, struct order *order, u64 offset)
{
	if (unlikely(order->lowest != ALLOCLAB_NONE)) {
		bitset_add(&buddy->others, node_at(order, max(offset, order->lowest)));
		order->others++;
		offset = min(offset, order->lowest);
	}
	order->lowest = offset;
}

static __always_inline void remove_free(struct buddy *buddy, struct order *order, u64 offset)
{
	u64 node;

	if (likely(!order->others)) {
		order->lowest = ALLOCLAB_NONE;
		return;
	}
	node = node_at(order, offset);
	if (offset == order->lowest) {
		node = bitset_next(&buddy->others, node);
		order->lowest = node_offset(order, node);
	}
	bitset_remove(&buddy->others, node);
	order->others--;
}

/* ---- Splitting and merging ---- */

/* Halves a block until it is of order `to`, keeping the low half and freeing the high. */
static __always_inline void split(struct heap *heap, u64 offset, struct order *from,
				  struct order *to)
{
	while (from > to) {
		from--;
		add_free(buddy_of(heap), from, offset + from->size);
		count_split(heap, offset, 2 * from->size, from->size);
	}
}

/* Takes the free buddy of a block, and returns the offset of the two together. */
static __always_inline u64 merge(struct heap *heap, u64 offset, struct order *order)
{
	remove_free(buddy_of(heap), order, offset ^ order->size);
	offset &= ~order->size;
	count_merge(heap, offset, 2 * order->size, order->size);
	return offset;
}

static __always_inline void release(struct heap *heap, u64 offset, struct order *order)
{
	while (is_free(buddy_of(heap), order, offset ^ order->size))
		offset = merge(heap, offset, order++);
	add_free(buddy_of(heap), order, offset);
}

/* Takes the best free block of at least order `least`, and returns its order; or NULL. */
static __always_inline struct order *take_best(struct heap *heap, struct order *least, u64 *offset)
{
	struct order *order = least;

	while (order->lowest == ALLOCLAB_NONE)
		order++;
	count_searched(heap, order - least + !!order->size);
	if (unlikely(!order->size))
		return NULL;
	*offset = order->lowest;
	remove_free(buddy_of(heap), order, *offset);
	return order;
}

/* ---- Requests ---- */

static __always_inline enum alloclab_status
buddy_alloc(struct heap *heap, const struct alloc_request *request, struct block *block)
{
	struct buddy *buddy = buddy_of(heap);
	struct order *order = order_for(buddy, max(request->size, request->align));
	struct order *found = take_best(heap, order, &block->offset);

	if (!found)
		return ALLOCLAB_NO_MEMORY;
	block->size = order->size;
	__set_bit(node_at(order, block->offset), buddy->live);
	split(heap, block->offset, found, order);
	return ALLOCLAB_OK;
}

static __always_inline enum alloclab_status buddy_free(struct heap *heap, u64 offset, u64 *size)
{
	struct buddy *buddy = buddy_of(heap);

	/* Several orders can start at one offset, but at most one of them is live. */
	for (struct order *order = buddy->order; order->size && !(offset & (order->size - 1));
	     order++) {
		if (is_live(buddy, order, offset)) {
			__clear_bit(node_at(order, offset), buddy->live);
			*size = order->size;
			release(heap, offset, order);
			return ALLOCLAB_OK;
		}
	}
	return ALLOCLAB_INVALID_FREE;
}

/* A block shrinks by splitting, and grows by merging with free buddies above it. */
static bool buddy_resize(struct heap *heap, struct block *block, u64 size)
{
	struct buddy *buddy = buddy_of(heap);
	struct order *from = order_for(buddy, block->size);
	struct order *to = order_for(buddy, max(size, heap->spec.value[SPEC_ALIGN]));

	for (struct order *order = from; order < to; order++)
		if (block->offset & order->size ||
		    !is_free(buddy, order, block->offset + order->size))
			return false;
	__clear_bit(node_at(from, block->offset), buddy->live);
	for (struct order *order = from; order < to; order++)
		merge(heap, block->offset, order);
	split(heap, block->offset, from, to);
	__set_bit(node_at(to, block->offset), buddy->live);
	block->size = to->size;
	return true;
}

/* ---- Runs: one large block serves as many small ones, with no splits between them ---- */

static u64 buddy_granted(const struct spec *spec, u64 size)
{
	return roundup_pow_of_two(max(size, spec->value[BUDDY_MIN]));
}

static u64 buddy_alloc_run(struct heap *heap, const struct alloc_request *request, u64 most,
			   u64 *offset)
{
	struct buddy *buddy = buddy_of(heap);
	struct order *order = order_for(buddy, request->size),
		     *found = take_best(heap, order, offset);
	u64 doublings, first;

	if (!found)
		return 0;
	doublings = min_t(u64, found - order, ilog2(most));
	split(heap, *offset, found, order + doublings);
	first = node_at(order, *offset);
	bitmap_assign_range(buddy->live, first, first + (1ULL << doublings), true);
	return 1ULL << doublings;
}

static void buddy_free_run(struct heap *heap, u64 size, u64 count, u64 offset)
{
	struct buddy *buddy = buddy_of(heap);
	struct order *order = order_for(buddy, size);
	u64 first = node_at(order, offset);

	bitmap_assign_range(buddy->live, first, first + count, false);
	for (u64 end = offset + count * size; offset < end;) {
		u32 shift = __ffs64(offset | 1ULL << ilog2(end - offset));

		release(heap, offset, order + (shift - order->shift));
		offset += 1ULL << shift;
	}
}

/* ---- Setting up ---- */

static u32 count_orders(u64 leaves)
{
	return leaves ? ilog2(leaves) + 1 : 0;
}

/* One is spare: the buddy of a root, or where the arena's tail falls. */
static u64 count_nodes(u64 leaves, u32 order)
{
	return (leaves >> order) + 1;
}

static u64 buddy_state_bytes(const struct spec *spec, u64 size)
{
	u64 leaves = size / spec->value[BUDDY_MIN], nodes = 0;
	u32 orders = count_orders(leaves);

	for (u32 order = 0; order < orders; order++)
		nodes += count_nodes(leaves, order);
	return sizeof(struct buddy) + (orders + 1) * sizeof(struct order) + bitset_bytes(nodes) +
	       bitmap_words(nodes) * sizeof(u64);
}

static int buddy_setup(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u32 shift = ilog2(heap->spec.value[BUDDY_MIN]);
	u64 leaves = heap->size >> shift, nodes = 0;
	struct order *order = buddy->order;

	buddy->usable = leaves << shift;
	buddy->orders = count_orders(leaves);
	for (u32 index = 0; index < buddy->orders; index++, order++, shift++) {
		u64 size = 1ULL << shift;

		*order = (struct order){ ALLOCLAB_NONE, size, nodes, shift };
		/* Each 1 in the arena's binary size is a root, after the larger ones. */
		if (buddy->usable & size)
			order->lowest = ALIGN_DOWN(buddy->usable, 2 * size);
		nodes += count_nodes(leaves, index);
	}
	/* The end has a `lowest`, of 0, so that a search stops there. */
	*order = (struct order){ .first_node = nodes, .shift = shift };
	buddy->live = bitset_init(&buddy->others, (u64 *)(order + 1), nodes);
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
	.reach = buddy_reach,
	.needs = buddy_needs,
	.walk[ALLOCLAB_WALK_FREELIST] = buddy_next_free,
	.walk[ALLOCLAB_WALK_BITMAP] = buddy_next_bits,
	.walk[ALLOCLAB_WALK_GROUPS] = buddy_next_group,
	.check = buddy_check,
};
