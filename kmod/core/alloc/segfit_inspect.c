// SPDX-License-Identifier: GPL-2.0
/* Looking at a segregated-fit heap: its bins, its extents and its invariants. */
#include "core/alloc/segfit.h"

/* With this many holes in the top bin, which of them is largest hardly moves a ratio. */
#define MOST_MEASURED 256
/* A cursor at which no hole can start. */
#define WALK_OVER (1ULL << 40)

static u64 bin_least(u64 bin)
{
	u64 step = bin - EXACT_BINS;

	if (bin < EXACT_BINS)
		return bin;
	return ((1 << STEP_BITS) + step % (1 << STEP_BITS))
	       << ((step >> STEP_BITS) + EXACT_BITS - STEP_BITS);
}

static struct span hole_at(const struct segfit *fit, u64 at)
{
	return is_hole(fit, at) ? (struct span){ at, hole_size(fit, at) } : NO_SPAN;
}

static const struct hole_links *links_of(struct heap *heap, struct span hole)
{
	return (struct hole_links *)(heap->memory + (hole.at << segfit_of(heap)->shift));
}

struct span first_in_bin(struct heap *heap, u64 bin)
{
	struct segfit *fit = segfit_of(heap);

	bin = filled_bin(fit, bin);
	return bin == MAX_BINS ? NO_SPAN : hole_at(fit, fit->head[bin]);
}

/* Insisting on the link back, and on never meeting the head again, rules out a cycle. */
struct span next_in_bin(struct heap *heap, struct span hole)
{
	struct segfit *fit = segfit_of(heap);
	struct span next = hole_at(fit, READ_ONCE(links_of(heap, hole)->next));
	u64 bin = bin_of(hole.size);

	if (bin_of(next.size) != bin || next.at == hole.at || next.at == fit->head[bin] ||
	    READ_ONCE(links_of(heap, next)->prev) != hole.at)
		return NO_SPAN;
	return next;
}

/* The block, hole or wilderness that holds `granule`. Returns whether it is live. */
static bool span_around(const struct segfit *fit, u64 granule, struct span *span)
{
	u64 begin, end;

	if (granule >= fit->top) {
		*span = (struct span){ fit->top, fit->granules - fit->top };
		return false;
	}
	begin = bitset_prev(&fit->begins, granule);
	end = begin == granule ? 0 : bitset_prev(&fit->ends, granule);
	if (begin == BITSET_NONE || begin < end) {
		*span = hole_at(fit, end);
		return false;
	}
	*span = (struct span){ begin, bitset_next(&fit->ends, granule + 1) - begin };
	return true;
}

void segfit_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct segfit *fit = segfit_of(heap);
	struct span span;
	bool live;

	if (describe_tail(heap, fit->granules << fit->shift, offset, extent))
		return;
	live = span_around(fit, offset >> fit->shift, &span);
	describe_span(extent, span, fit->shift, live ? ALLOCLAB_EXTENT_LIVE : ALLOCLAB_EXTENT_FREE);
	extent->group_kind = ALLOCLAB_GROUP_BIN;
	extent->group = bin_least(bin_of(span.size)) << fit->shift;
}

void segfit_gaps(struct heap *heap, struct gaps *gaps)
{
	struct segfit *fit = segfit_of(heap);
	u64 bins = bitmap_find_back(fit->filled, 0, MAX_BINS, true), largest = 0;
	struct span hole = bins ? first_in_bin(heap, bins - 1) : NO_SPAN;

	for (u32 left = bins > EXACT_BINS ? MOST_MEASURED : 1; hole.size && left; left--) {
		largest = max(largest, hole.size);
		hole = next_in_bin(heap, hole);
	}
	gaps->top = fit->top << fit->shift;
	gaps->free_bytes = (fit->top - fit->used) << fit->shift;
	gaps->largest = largest << fit->shift;
}

/* The holes bin by bin, from NO_SPAN to NO_SPAN. */
static struct span next_filed(struct heap *heap, struct span hole)
{
	struct span next = hole.size ? next_in_bin(heap, hole) : NO_SPAN;

	return next.size ? next : first_in_bin(heap, bin_of(hole.size) + 1);
}

/* The wilderness comes last. The cursor is one past the start of the last hole shown. */
bool segfit_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct segfit *fit = segfit_of(heap);
	struct span hole = hole_at(fit, *cursor - 1);

	if (*cursor && !hole.size)
		return false;
	hole = next_filed(heap, hole);
	if (!hole.size && fit->top == fit->granules)
		return false;
	segfit_extent(heap, (hole.size ? hole.at : fit->top) << fit->shift, &record->extent);
	*cursor = hole.size ? hole.at + 1 : WALK_OVER;
	return true;
}

static bool bins_hold(struct heap *heap, u64 holes)
{
	struct segfit *fit = segfit_of(heap);
	struct span hole = NO_SPAN;

	for (u64 bin = filled_bin(fit, 0); bin < MAX_BINS; bin = filled_bin(fit, bin + 1))
		if (!bin || bin > bin_of(fit->granules) ||
		    bin_of(hole_at(fit, fit->head[bin]).size) != bin)
			return false;
	while ((hole = next_filed(heap, hole)).size) {
		if (!holes--)
			return false;
		/* The last of a bin must say so. */
		if (!next_in_bin(heap, hole).size &&
		    READ_ONCE(links_of(heap, hole)->next) != hole.at)
			return false;
		cond_resched();
	}
	return !holes;
}

const char *segfit_check(struct heap *heap)
{
	struct segfit *fit = segfit_of(heap);
	u64 blocks = bitset_count(&fit->begins), holes = 0, used = 0, end = 0, begin;

	if (blocks == BITSET_NONE || bitset_count(&fit->ends) != blocks + 1)
		return "the blocks do not each have a beginning and an end";
	while ((begin = bitset_next(&fit->begins, end)) != BITSET_NONE) {
		holes += begin > end;
		end = bitset_next(&fit->ends, end + 1);
		if (end <= begin || end > bitset_next(&fit->begins, begin + 1) ||
		    end > fit->granules)
			return "the blocks' beginnings and ends do not alternate";
		used += end - begin;
		cond_resched();
	}
	if (end != fit->top || bitset_prev(&fit->ends, fit->granules) != end)
		return "the wilderness does not start at the end of the highest block";
	if (used != fit->used)
		return "the count of used bytes disagrees with the blocks";
	if (fit->damaged || !bins_hold(heap, holes))
		return "a link of the free list was overwritten";
	return NULL;
}
