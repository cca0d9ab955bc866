// SPDX-License-Identifier: GPL-2.0
/*
 * The segregated-fit allocator: holes are kept in bins by size, so a good one needs no search.
 *
 *   arena      [ live ][ hole ][ live ][ hole      ][ live ][ wilderness           ]
 *                                                           ^ top
 *   nonempty   0 0 1 0 1 ... 1      bins:  2 granules -> hole <-> hole     64 to 79 -> hole
 *
 * A request takes the low end of the first hole in the first bin that has one large enough. Small
 * sizes have a bin each, so for them that is the best fit. The hole at the end of the arena, the
 * wilderness, is in no bin and is used last, which keeps the heap low. A freed block merges with
 * the holes beside it at once.
 *
 * Blocks have no headers: a block map, outside the arena, knows their sizes and their neighbours.
 * Sizes and places are counted in granules. A span is a run of them, and one of size 0 means none.
 *
 * Invariants: no two holes touch, and each but the wilderness is on its bin's list.
 * Costs: each request reads a bounded number of holes and of words. The waste is the rounding to a
 * granule, the map's two bits for each granule, and holes that nothing fits.
 */
#include "core/alloc/segfit_bins.h"

#define MAX_TRIES 32 /* holes that search_bins() looks at */

/* ---- Choosing a hole ---- */

/* Only the size's own bin can hold too small a hole, so this looks at two at most. */
static struct span good_fit(struct heap *heap, u64 size)
{
	struct segfit *fit = segfit_of(heap);
	struct span hole = first_from_bin(fit, bin_of(size), &fit->corrupt);
	u64 searched = 1;

	if (hole.size && hole.size < size) {
		hole = first_from_bin(fit, bin_of(size) + 1, &fit->corrupt);
		searched++;
	}
	if (!hole.size)
		hole = wilderness(fit);
	if (hole.size < size)
		return NO_SPAN;
	count_searched(heap, searched);
	return hole;
}

/*
 * For a large alignment, and as a last resort, since a bin's later holes may be larger than its
 * first. It tries some holes that may fit, then one that must, and then the wilderness.
 */
static struct span search_bins(struct heap *heap, u64 size, u64 align)
{
	struct segfit *fit = segfit_of(heap);
	struct hole_query query = { .size = size, .align = align };
	struct span hole = first_from_bin(fit, bin_of(size), &fit->corrupt);

	for (u32 tries = 0; hole.size && tries < MAX_TRIES; tries++) {
		count_searched(heap, 1);
		if (hole_fits(hole, &query))
			return hole;
		hole = next_in_bins(heap, hole, &fit->corrupt);
	}
	count_searched(heap, 1);
	hole = first_from_bin(fit, bin_of(size + align - 1) + 1, &fit->corrupt);
	if (!hole.size)
		hole = wilderness(fit);
	return hole_fits(hole, &query) ? hole : NO_SPAN;
}

/* ---- A hole is in a bin, or else is the wilderness ---- */

static inline void put_hole(struct heap *heap, struct span hole)
{
	struct segfit *fit = segfit_of(heap);

	if (span_end(hole) == fit->map.granules)
		fit->top = hole.at;
	else
		bin_add(heap, hole);
}

static inline void take_hole(struct heap *heap, struct span hole)
{
	struct segfit *fit = segfit_of(heap);

	if (hole.at == fit->top)
		fit->top = fit->map.granules;
	else
		bin_remove(heap, hole);
}

/* The block map knows the wilderness too, but would have to search for its far end. */
static inline struct span free_after(const struct segfit *fit, struct span block)
{
	return span_end(block) == fit->top ? wilderness(fit) : hole_after(&fit->map, block);
}

/* Keeps the low `size` granules of a hole that has been taken, and puts the rest back. */
static inline void trim(struct heap *heap, struct span hole, u64 size)
{
	if (hole.size > size)
		put_hole(heap, split_block(heap, &segfit_of(heap)->map, hole, size));
}

/* ---- Requests ---- */

static enum alloclab_status segfit_alloc(struct heap *heap, const struct alloc_request *request,
					 struct block *block)
{
	struct segfit *fit = segfit_of(heap);
	u64 size = granules_for(request->size, fit->map.shift);
	u64 align = granules_for(request->align, fit->map.shift);
	struct span hole = NO_SPAN, span, gap;

	if (align == 1)
		hole = good_fit(heap, size);
	if (!hole.size)
		hole = search_bins(heap, size, align);
	if (fit->corrupt) /* a client has overwritten a link */
		return ALLOCLAB_CORRUPT;
	if (!hole.size)
		return ALLOCLAB_NO_MEMORY;

	/* The hole is cut into a gap that leads up to the alignment, the block, and the rest. */
	span = (struct span){ ALIGN(hole.at, align), size };
	gap = (struct span){ hole.at, span.at - hole.at };
	take_hole(heap, hole);
	if (gap.size)
		hole = split_block(heap, &fit->map, hole, gap.size);
	trim(heap, hole, size);
	if (gap.size)
		put_hole(heap, gap);
	mark_live(&fit->map, span);
	*block = span_bytes(span, fit->map.shift);
	return ALLOCLAB_OK;
}

static enum alloclab_status segfit_free(struct heap *heap, u64 offset, u64 *size)
{
	struct segfit *fit = segfit_of(heap);
	struct span block = live_block_at(&fit->map, offset), low, high;

	if (!block.size)
		return ALLOCLAB_INVALID_FREE;
	*size = block.size << fit->map.shift;
	mark_free(&fit->map, block);

	low = hole_before(&fit->map, block);
	if (low.size) {
		take_hole(heap, low);
		block = merge_blocks(heap, &fit->map, low, block);
	}
	high = free_after(fit, block);
	if (high.size) {
		take_hole(heap, high);
		block = merge_blocks(heap, &fit->map, block, high);
	}
	put_hole(heap, block);
	return ALLOCLAB_OK;
}

/* A block grows into the hole that follows it, and shrinks by freeing its end. */
static bool segfit_resize(struct heap *heap, struct block *block, u64 size)
{
	struct block_map *map = &segfit_of(heap)->map;
	struct span old = { block->offset >> map->shift, block->size >> map->shift };
	struct span new = { old.at, granules_for(size, map->shift) };

	if (new.size > old.size) {
		struct span hole = free_after(segfit_of(heap), old);
		struct span extra = { hole.at, new.size - old.size };

		if (hole.size < extra.size)
			return false;
		take_hole(heap, hole);
		trim(heap, hole, extra.size);
		merge_blocks(heap, map, old, extra);
	}
	mark_resized(map, old, new);
	if (new.size < old.size) {
		struct span end = split_block(heap, map, old, new.size);

		mark_live(map, end);
		segfit_free(heap, end.at << map->shift, &size);
	}
	*block = span_bytes(new, map->shift);
	return true;
}

/* ---- Setting up ---- */

/* A granule is the alignment, but must hold a hole's links. */
static u32 granule_shift(const struct spec *spec)
{
	return ilog2(max_t(u64, spec->value[SPEC_ALIGN], sizeof(struct hole_links)));
}

static u64 segfit_max_size(const struct spec *spec)
{
	return max_arena_size(granule_shift(spec));
}

/* The heads of the bins that this arena can use. The block map's words follow them. */
static u64 head_bytes(u64 granules)
{
	return ALIGN((bin_of(granules) + 1) * sizeof(u32), sizeof(long));
}

static u64 segfit_state_bytes(const struct spec *spec, u64 size)
{
	u64 granules = granules_in(size, granule_shift(spec));

	return sizeof(struct segfit) + head_bytes(granules) + block_map_bytes(granules);
}

static int segfit_setup(struct heap *heap)
{
	struct segfit *fit = segfit_of(heap);
	u32 shift = granule_shift(&heap->spec);
	u64 granules = granules_in(heap->size, shift);

	block_map_init(&fit->map, (void *)fit->head + head_bytes(granules), granules, shift);
	return 0;
}

const struct allocator segfit_allocator = {
	.name = "segfit",
	.summary = "size bins with good fit; wastes least",
	.max_size = segfit_max_size,
	.state_bytes = segfit_state_bytes,
	.setup = segfit_setup,
	.alloc = segfit_alloc,
	.free = segfit_free,
	.resize = segfit_resize,
	.extent = segfit_extent,
	.gaps = segfit_gaps,
	.walk[ALLOCLAB_WALK_FREELIST] = segfit_next_free,
	.check = segfit_check,
};
