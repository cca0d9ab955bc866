// SPDX-License-Identifier: GPL-2.0
/*
 * The buddy allocator.
 *
 * A block of order n is 2^n times the smallest block, and starts at a multiple of its size. One
 * that is too large is split into two halves, each the other's buddy. When both are free they
 * merge again. The possible blocks form a tree, and two buddies' offsets differ in just one bit:
 *
 *   order 2  |                 split                 |
 *   order 1  |       split       |       free        |       64 bytes, after one request of 16
 *   order 0  |  live   |  free   |    -    |    -    |
 *   offset   0         16        32        48
 *
 * Each order has a list of its free blocks, sorted by address, and a bit for each of its live ones.
 * A request takes the first block of the smallest order that has any. (buddy_lists.h keeps each
 * list as a bitmap, so that none is ever walked. Nothing here depends on that.)
 *
 * A heap whose size is no power of two is several trees, the largest first. The buddy of a root
 * would reach past the end, so it is never free, and merging stops there.
 *
 * Invariants: each usable byte lies in exactly one free or live block; no two buddies are free.
 * Costs: alloc and free take a step for each order that they cross. Metadata is 4 bits for each
 * smallest block. Rounding up wastes as much as half of a block.
 *
 * A heap is the offsets from 0 to heap->size, and buddy_of() gives this allocator's state for it.
 * The caller holds the lock, and has checked the arguments. The count_*() calls only keep the
 * statistics, and tell whoever is watching.
 */
#include "core/alloc/buddy.h"

/* The smallest order whose blocks hold `size` bytes. It may be more than the heap has. */
static inline u32 order_for(const struct buddy *buddy, u64 size)
{
	u32 shift = order_base_2(size); /* 2^shift is `size`, rounded up to a power of two */

	return shift > buddy->min_shift ? shift - buddy->min_shift : 0;
}

/* Takes a free block of order *order or above. Sets *order and *offset to those of the block. */
bool buddy_take_smallest(struct heap *heap, u32 *order, u64 *offset)
{
	struct buddy *buddy = buddy_of(heap);

	for (u32 tried = *order; tried < buddy->nr_orders; tried++) {
		count_searched(heap, 1);
		if (free_list_empty(buddy, tried))
			continue;
		*order = tried;
		*offset = free_list_first(buddy, tried);
		del_from_free_list(buddy, *offset, tried);
		return true;
	}
	return false;
}

/* ---- Splitting and merging ---- */

/* Halves a block until it is of order `wanted`. Each time, the high half is put on a free list. */
void buddy_split(struct heap *heap, u64 offset, u32 order, u32 wanted)
{
	struct buddy *buddy = buddy_of(heap);

	while (order > wanted) {
		u64 half = block_size(buddy, --order);

		add_to_free_list(buddy, offset + half, order);
		count_split(heap, offset, 2 * half, half);
	}
}

/* Joins a block with its buddy, which is free. Returns the offset of the two together. */
static inline u64 merge(struct heap *heap, u64 offset, u32 order)
{
	struct buddy *buddy = buddy_of(heap);
	u64 size = block_size(buddy, order);
	u64 other = offset ^ size; /* `size` is the one bit in which the two offsets differ */
	u64 merged = offset & other;

	del_from_free_list(buddy, other, order);
	count_merge(heap, merged, 2 * size, size);
	return merged;
}

/* Merges a block for as long as its buddy is free, and puts the result on a free list. */
void buddy_release(struct heap *heap, u64 offset, u32 order)
{
	struct buddy *buddy = buddy_of(heap);

	while (is_free(buddy, offset ^ block_size(buddy, order), order)) {
		offset = merge(heap, offset, order);
		order++;
	}
	add_to_free_list(buddy, offset, order);
}

/* ---- Requests ---- */

static enum alloclab_status buddy_alloc(struct heap *heap, const struct alloc_request *request,
					struct block *block)
{
	struct buddy *buddy = buddy_of(heap);
	/* A block is aligned to its own size, so a large alignment only needs a large block. */
	u32 wanted = order_for(buddy, max(request->size, request->align));
	u32 order = wanted;
	u64 offset;

	if (!buddy_take_smallest(heap, &order, &offset))
		return ALLOCLAB_NO_MEMORY;
	buddy_split(heap, offset, order, wanted);
	set_live(buddy, offset, wanted);

	block->offset = offset;
	block->size = block_size(buddy, wanted);
	return ALLOCLAB_OK;
}

static enum alloclab_status buddy_free(struct heap *heap, u64 offset, u64 *size)
{
	struct buddy *buddy = buddy_of(heap);

	/* Blocks of several orders could start at this offset. At most one of them is live. */
	for (u32 order = 0; order < buddy->nr_orders; order++) {
		if (!IS_ALIGNED(offset, block_size(buddy, order)))
			break;
		if (is_live(buddy, offset, order)) {
			*size = block_size(buddy, order);
			clear_live(buddy, offset, order);
			buddy_release(heap, offset, order);
			return ALLOCLAB_OK;
		}
	}
	return ALLOCLAB_INVALID_FREE;
}

/* A block can grow where it is if, at each order on the way, its buddy is above it and is free. */
static bool can_grow(const struct buddy *buddy, u64 offset, u32 order, u32 wanted)
{
	for (; order < wanted; order++) {
		u64 other = offset ^ block_size(buddy, order);

		if (other < offset || !is_free(buddy, other, order))
			return false;
	}
	return true;
}

/* For realloc: a block grows by merging and shrinks by splitting, and does not move. */
static bool buddy_resize(struct heap *heap, struct block *block, u64 size)
{
	struct buddy *buddy = buddy_of(heap);
	u32 order = order_for(buddy, block->size);
	u32 wanted = order_for(buddy, max(size, heap->spec.value[SPEC_ALIGN]));

	if (!can_grow(buddy, block->offset, order, wanted))
		return false;
	clear_live(buddy, block->offset, order);
	for (; order < wanted; order++)
		merge(heap, block->offset, order);
	buddy_split(heap, block->offset, order, wanted);
	set_live(buddy, block->offset, wanted);
	block->size = block_size(buddy, wanted);
	return true;
}

/* ---- Setting up ---- */

/* Each 1 in the heap's size is the root of a tree: 80 bytes are a block of 64 and one of 16. */
static int buddy_setup(struct heap *heap)
{
	struct buddy *buddy = buddy_of(heap);
	u64 offset = 0;

	buddy_init_lists(buddy, heap->size, heap->spec.value[BUDDY_MIN]);
	for (int order = buddy->nr_orders - 1; order >= 0; order--) {
		if (heap->size & block_size(buddy, order)) {
			add_to_free_list(buddy, offset, order);
			offset += block_size(buddy, order);
		}
	}
	return 0;
}

static const struct setting buddy_settings[] = {
	[BUDDY_MIN] = { "min", "the smallest block", .least = 16, .most = 1 << 30, .pow2 = true,
			.preset = 16 },
	{ NULL },
};

static u64 buddy_state_bytes(const struct spec *spec, u64 size)
{
	return buddy_lists_bytes(size, spec->value[BUDDY_MIN]);
}

const struct allocator buddy_allocator = {
	.name = "buddy",
	.summary = "blocks of powers of two, split in halves and merged again",
	.settings = buddy_settings,
	.state_bytes = buddy_state_bytes,
	.setup = buddy_setup,
	.alloc = buddy_alloc,
	.free = buddy_free,
	.resize = buddy_resize,

	/* buddy_run.c: many blocks at once, for the per-CPU caches */
	.granted = buddy_granted,
	.alloc_run = buddy_alloc_run,
	.free_run = buddy_free_run,

	/* buddy_inspect.c: the dumps, the statistics and the check */
	.extent = buddy_extent,
	.gaps = buddy_gaps,
	.reach = buddy_reach,
	.needs = buddy_needs,
	.walk[ALLOCLAB_WALK_FREELIST] = buddy_next_free,
	.walk[ALLOCLAB_WALK_BITMAP] = buddy_next_bits,
	.walk[ALLOCLAB_WALK_GROUPS] = buddy_next_group,
	.check = buddy_check,
};
