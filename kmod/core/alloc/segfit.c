// SPDX-License-Identifier: GPL-2.0
/*
 * The segregated-fit allocator: holes are filed by size, so the best one is found with no search.
 *
 *   blocks   [ live ][ live ][ hole    ][ live ][ wilderness           ]
 *   begins    1       1       0          1       0
 *   ends      1       1       1          0       1        ^ top is where the wilderness starts
 *
 *   filled   0 0 1 0 1 ... 1       bins:  2 granules -> hole <-> hole     64 to 79 -> hole
 *
 * Blocks have no headers. Two bits for each granule, outside the arena, say whether a live block
 * begins there and whether one ends there. Whatever lies between an end and the next beginning is
 * a hole, so clearing a block's two bits merges it with its neighbours at once. A request takes
 * the low end of the first hole in the first bin that has one large enough. Small sizes have a bin
 * each, so for them that is the best fit. The wilderness is used last, which keeps the heap low.
 *
 * Invariants: each hole is on its bin's list. A client can overwrite those lists, which run
 * through the holes, so a link is followed only once the bits confirm that it leads to a hole.
 * Costs: each request reads a bounded number of holes and of words. The waste is the rounding to a
 * granule, two bits for each granule, and holes that nothing fits.
 */
#include "core/alloc/segfit_bins.h"

#define NOWHERE	   U64_MAX
#define MOST_TRIES 32 /* holes that a careful search looks at */

/* ---- Taking granules ---- */

static __always_inline void mark_live(struct work w, u64 at, u64 size)
{
	w.fit->used += size;
	dense_add(&w.fit->begins, at);
	dense_add(&w.fit->ends, at + size);
}

/* Keeps `size` granules of a hole that is in no bin, and files the rest. */
static __always_inline void cut_hole(struct work w, u64 at, u64 whole, u64 size)
{
	if (whole > size) {
		note_split(w, at, whole, size);
		bin_add(w, at + size, whole - size);
	}
}

static __always_inline bool cut_wilderness(struct work w, u64 size)
{
	u64 whole = w.fit->granules - w.fit->top;

	if (unlikely(size >= whole)) {
		if (size > whole)
			return false;
	} else {
		note_split(w, w.fit->top, whole, size);
	}
	w.fit->top += size;
	return true;
}

/* The usual case: a small bin's number is its holes' size, and one word says which are filled. */
static __always_inline u64 take_best_fit(struct work w, u64 size)
{
	u64 fitting = size < EXACT_BINS ? w.fit->filled[0] >> size : 0, whole, at;

	if (unlikely(!fitting))
		return NOWHERE;
	/* The remainder changes nothing, but tells the compiler that the bin is small. */
	whole = (size + __ffs64(fitting)) % EXACT_BINS;
	at = w.fit->head[whole];
	bin_remove_first(w, at, whole);
	cut_hole(w, at, whole, size);
	w.stats->searched++;
	mark_live(w, at, size);
	return at;
}

/* Good fit. Only the size's own bin can hold too small a hole, so this looks at two at most. */
static __always_inline u64 take_good_fit(struct work w, u64 size)
{
	u64 bin = bin_of(size), at, whole, searched = 1;

	for (;; bin++, searched++) {
		bin = filled_bin(w.fit, bin);
		if (bin == MAX_BINS) {
			at = w.fit->top;
			if (!cut_wilderness(w, size))
				return NOWHERE;
			break;
		}
		at = w.fit->head[bin];
		whole = hole_size(w.fit, at);
		if (likely(whole >= size)) {
			bin_remove_first(w, at, bin);
			cut_hole(w, at, whole, size);
			break;
		}
	}
	w.stats->searched += searched;
	mark_live(w, at, size);
	return at;
}

static bool holds(struct span hole, u64 size, u64 align)
{
	return hole.size && ALIGN(hole.at, align) + size <= span_end(hole);
}

/* Tries some holes that may fit, then one that must, then the wilderness. */
static struct span search(struct heap *heap, u64 size, u64 align)
{
	struct segfit *fit = segfit_of(heap);
	u64 sure = min_t(u64, bin_of(size + align - 1) + 1, MAX_BINS);
	struct span hole = first_in_bin(heap, bin_of(size));

	for (u32 tries = 0; hole.size && tries < MOST_TRIES; tries++) {
		struct span next = next_in_bin(heap, hole);

		count_searched(heap, 1);
		if (holds(hole, size, align))
			return hole;
		hole = next.size ? next : first_in_bin(heap, bin_of(hole.size) + 1);
	}
	count_searched(heap, 1);
	hole = first_in_bin(heap, sure);
	return hole.size ? hole : (struct span){ fit->top, fit->granules - fit->top };
}

/* For a large alignment, and as a last resort: a bin's later holes may be larger than its first. */
static noinline u64 take_carefully(struct heap *heap, u64 size, u64 align)
{
	struct span hole = search(heap, size, align);
	u64 at = ALIGN(hole.at, align);
	struct work w = work_on(heap);

	if (!holds(hole, size, align))
		return NOWHERE;
	if (at > hole.at)
		note_split(w, hole.at, hole.size, at - hole.at);
	if (hole.at == w.fit->top) {
		w.fit->top = at;
		cut_wilderness(w, size);
	} else {
		bin_remove(w, hole.at, hole.size);
		cut_hole(w, at, span_end(hole) - at, size);
	}
	if (at > hole.at)
		bin_add(w, hole.at, at - hole.at);
	mark_live(w, at, size);
	return at;
}

/* ---- Giving them back ---- */

/* Files granules that are no longer live, as one hole with any free space above them. */
static __always_inline void release(struct work w, u64 at, u64 end)
{
	if (!bitset_has(&w.fit->begins, end)) {
		u64 high;

		if (end == w.fit->top) {
			if (end < w.fit->granules)
				note_merge(w, at, w.fit->granules - at, end - at);
			w.fit->top = at;
			return;
		}
		high = hole_size(w.fit, end);
		bin_remove(w, end, high);
		note_merge(w, at, end + high - at, end - at);
		end += high;
	}
	bin_add(w, at, end - at);
}

/* The end of the live block at `offset`, or 0 if none starts there. */
static __always_inline u64 live_end(struct work w, u64 offset)
{
	u64 at = offset >> w.shift;

	if (unlikely(at << w.shift != offset || at >= w.fit->top ||
		     !bitset_has(&w.fit->begins, at)))
		return 0;
	return dense_next(&w.fit->ends, at + 1);
}

/* The hole below leaves its bin first: its `next` may be the hole above, which the bits lose. */
static __always_inline void give_back(struct work w, u64 at, u64 end)
{
	u64 low = at;

	w.fit->used -= end - at;
	if (!bitset_has(&w.fit->ends, at)) {
		low = bitset_prev(&w.fit->ends, at);
		bin_remove(w, low, at - low);
		note_merge(w, low, end - low, at - low);
	}
	dense_remove(&w.fit->begins, at);
	dense_remove(&w.fit->ends, end);
	release(w, low, end);
}

/* ---- Resizing in place ---- */

static __always_inline bool grow(struct work w, u64 at, u64 end, u64 extra)
{
	u64 whole;

	if (bitset_has(&w.fit->begins, end))
		return false;
	if (end == w.fit->top) {
		if (!cut_wilderness(w, extra))
			return false;
	} else {
		whole = hole_size(w.fit, end);
		if (whole < extra)
			return false;
		bin_remove(w, end, whole);
		cut_hole(w, end, whole, extra);
	}
	note_merge(w, at, end + extra - at, end - at);
	return true;
}

static __always_inline bool move_end(struct work w, u64 at, u64 end, u64 new_end)
{
	if (new_end == end)
		return true;
	if (new_end > end && !grow(w, at, end, new_end - end))
		return false;
	w.fit->used += new_end - end;
	dense_add(&w.fit->ends, new_end);
	dense_remove(&w.fit->ends, end);
	if (new_end < end) {
		note_split(w, at, end - at, new_end - at);
		release(w, new_end, end);
	}
	return true;
}

/* ---- Requests ---- */

/* `align` is in granules. */
static __always_inline enum alloclab_status alloc_with(struct work w, u64 bytes, u64 align,
						       struct block *block)
{
	u64 size = granules_for(bytes, w.shift), at = NOWHERE;

	if (unlikely(w.fit->damaged))
		return ALLOCLAB_CORRUPT;
	if (likely(align == 1)) {
		at = take_best_fit(w, size);
		if (at == NOWHERE)
			at = take_good_fit(w, size);
	}
	if (unlikely(at == NOWHERE))
		at = take_carefully(w.heap, size, align);
	*block = block_of(w, at, size);
	return unlikely(at == NOWHERE) ? ALLOCLAB_NO_MEMORY : ALLOCLAB_OK;
}

static __always_inline enum alloclab_status free_with(struct work w, u64 offset, u64 *bytes)
{
	u64 end = live_end(w, offset);

	if (unlikely(!end))
		return ALLOCLAB_INVALID_FREE;
	*bytes = (end << w.shift) - offset;
	give_back(w, offset >> w.shift, end);
	return ALLOCLAB_OK;
}

static __always_inline bool resize_with(struct work w, struct block *block, u64 bytes)
{
	u64 at = block->offset >> w.shift, size = granules_for(bytes, w.shift);

	if (!move_end(w, at, at + (block->size >> w.shift), at + size))
		return false;
	*block = block_of(w, at, size);
	return true;
}

static enum alloclab_status segfit_alloc(struct heap *heap, const struct alloc_request *request,
					 struct block *block)
{
	return alloc_with(work_on(heap), request->size,
			  granules_for(request->align, segfit_of(heap)->shift), block);
}

static enum alloclab_status segfit_free(struct heap *heap, u64 offset, u64 *size)
{
	return free_with(work_on(heap), offset, size);
}

static bool segfit_resize(struct heap *heap, struct block *block, u64 size)
{
	return resize_with(work_on(heap), block, size);
}

/* ---- Setting up ---- */

/* A granule is the alignment, but must hold a hole's links. */
static u32 granule_shift(const struct spec *spec)
{
	return __ffs64(max_t(u64, spec->value[SPEC_ALIGN], sizeof(struct hole_links)));
}

static u64 segfit_max_size(const struct spec *spec)
{
	return min((MAX_GRANULES + 1) << granule_shift(spec), ALLOCLAB_MAX_ARENA);
}

static u64 head_words(u64 granules)
{
	return bin_of(granules) / 2 + 1;
}

static u64 segfit_state_bytes(const struct spec *spec, u64 size)
{
	u64 granules = granules_in(size, granule_shift(spec));

	return sizeof(struct segfit) + head_words(granules) * sizeof(u64) +
	       2 * bitset_bytes(granules);
}

static int segfit_setup(struct heap *heap)
{
	struct segfit *fit = segfit_of(heap);
	u64 *memory;

	fit->shift = granule_shift(&heap->spec);
	fit->granules = granules_in(heap->size, fit->shift);
	memory = (u64 *)fit->head + head_words(fit->granules);
	memory = bitset_init(&fit->begins, memory, fit->granules);
	bitset_init(&fit->ends, memory, fit->granules);
	bitset_add(&fit->ends, 0); /* as if a block ended there, for the lowest hole to start at */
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
