// SPDX-License-Identifier: GPL-2.0
/* Looking at a segregated-fit heap: its bins, its extents and its invariants. */
#include "core/alloc/segfit_bins.h"

/* With this many holes in the top bin, which of them is largest hardly moves a ratio. */
#define MAX_MEASURED 256
/* A cursor at which no hole can start. */
#define WALK_OVER (1ULL << 40)

/* The smallest size that shares a bin with this one. */
static u64 bin_min_size(u64 size)
{
	return size < EXACT_BINS ? size : ALIGN_DOWN(size, BIT_ULL(ilog2(size) - STEP_BITS));
}

void segfit_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct block_map *map = &segfit_of(heap)->map;

	block_map_extent(heap, map, offset, extent);
	if (extent->kind == ALLOCLAB_EXTENT_UNUSABLE)
		return;
	extent->group_kind = ALLOCLAB_GROUP_BIN;
	extent->group = bin_min_size(extent->size >> map->shift) << map->shift;
}

void segfit_gaps(struct heap *heap, struct gaps *gaps)
{
	struct segfit *fit = segfit_of(heap);
	u64 bins = bitmap_find_back(fit->nonempty, 0, MAX_BINS, true), largest = 0;
	bool corrupt; /* not the heap's own flag: looking must change no later result */
	struct span hole = bins ? first_from_bin(fit, bins - 1, &corrupt) : NO_SPAN;

	for (u32 left = bins > EXACT_BINS ? MAX_MEASURED : 1; hole.size && left; left--) {
		largest = max(largest, hole.size);
		hole = next_in_bins(heap, hole, &corrupt);
	}
	gaps->top = (u64)fit->top << fit->map.shift;
	gaps->free_bytes = (fit->top - fit->map.used) << fit->map.shift;
	gaps->largest = largest << fit->map.shift;
}

/* The holes come bin by bin, and the wilderness last. The cursor links to the last hole shown. */
bool segfit_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct segfit *fit = segfit_of(heap);
	struct span hole = hole_at(&fit->map, *cursor - 1);
	bool corrupt;

	if (*cursor && (!hole.size || hole.at == fit->top))
		return false;
	hole = *cursor ? next_in_bins(heap, hole, &corrupt) : first_from_bin(fit, 1, &corrupt);
	*cursor = hole.size ? link_to(hole) : WALK_OVER;
	if (!hole.size)
		hole = wilderness(fit);
	if (hole.size)
		segfit_extent(heap, hole.at << fit->map.shift, &record->extent);
	return hole.size;
}

/* Whether the bins list all the holes but the wilderness. */
static bool bins_are_whole(struct heap *heap)
{
	struct segfit *fit = segfit_of(heap);
	u64 holes = block_map_count_holes(&fit->map) - (wilderness(fit).size ? 1 : 0);
	u64 bins = bin_of(fit->map.granules) + 1;
	bool corrupt = fit->corrupt;
	struct span hole;

	if (test_bit(0, fit->nonempty) || find_next_bit(fit->nonempty, MAX_BINS, bins) < MAX_BINS)
		return false;
	for (hole = first_from_bin(fit, 1, &corrupt); hole.size;
	     hole = next_in_bins(heap, hole, &corrupt)) {
		if (!holes-- || hole.at == fit->top)
			return false;
		cond_resched();
	}
	return !holes && !corrupt;
}

const char *segfit_check(struct heap *heap)
{
	struct segfit *fit = segfit_of(heap);
	const char *broken = block_map_check(&fit->map, true);

	if (broken)
		return broken;
	if (fit->top != block_map_top(&fit->map))
		return "the wilderness does not start at the end of the highest block";
	return bins_are_whole(heap) ? NULL : "a link of the free list was overwritten";
}
