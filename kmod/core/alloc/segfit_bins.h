/* SPDX-License-Identifier: GPL-2.0 */
/* The lists of segfit's bins, which run through the holes, and what a request needs to use them. */
#ifndef ALLOCLAB_SEGFIT_BINS_H
#define ALLOCLAB_SEGFIT_BINS_H

#include "core/alloc/segfit.h"

/*
 * What one request works with. It is passed by value to inlined functions, so that it stays in
 * registers, and so that the direct calls in segfit.c can make some of it constant.
 */
struct work {
	struct heap *heap;
	struct segfit *fit;
	struct alloclab_stats *stats;
	u8 *memory;
	u32 shift;
	bool events;
};

static __always_inline struct work work_on(struct heap *heap)
{
	struct segfit *fit = segfit_of(heap);

	return (struct work){ heap, fit, &heap->arena->stats, heap->memory, fit->shift, true };
}

static __always_inline struct block block_of(struct work w, u64 at, u64 size)
{
	return (struct block){ at << w.shift, size << w.shift };
}

static __always_inline void note_split(struct work w, u64 at, u64 whole, u64 low)
{
	if (w.events)
		count_split(w.heap, at << w.shift, whole << w.shift, low << w.shift);
	else
		w.stats->splits++;
}

static __always_inline void note_merge(struct work w, u64 at, u64 whole, u64 low)
{
	if (w.events)
		count_merge(w.heap, at << w.shift, whole << w.shift, low << w.shift);
	else
		w.stats->merges++;
}

/* ---- The bins ---- */

static __always_inline struct hole_links *links_at(struct work w, u64 at)
{
	return (struct hole_links *)(w.memory + (at << w.shift));
}

/* Puts a hole first in its bin. */
static __always_inline void bin_add(struct work w, u64 at, u64 size)
{
	u64 bin = bin_of(size), filled = w.fit->filled[bin / 64], head = w.fit->head[bin];
	/* The head, or itself if there is none. A branch here would be a coin toss. */
	u64 next = at ^ ((at ^ head) & -(filled >> bin % 64 & 1));

	w.fit->filled[bin / 64] = filled | 1ULL << bin % 64;
	w.fit->head[bin] = at;
	WRITE_ONCE(links_at(w, at)->next, next);
	WRITE_ONCE(links_at(w, next)->prev, at);
}

/* A bin whose second hole is not to be believed is left empty, so that each head stays true. */
static __always_inline void bin_remove_first(struct work w, u64 at, u64 bin)
{
	u64 next = READ_ONCE(links_at(w, at)->next);

	if (next != at) {
		if (likely(is_hole(w.fit, next) && bin_of(hole_size(w.fit, next)) == bin)) {
			w.fit->head[bin] = next;
			return;
		}
		w.fit->damaged = true;
	}
	__clear_bit(bin, w.fit->filled);
}

/* The last of a bin is its own `next`, and the bits may have merged it with a freed block. */
static __always_inline void bin_remove_later(struct work w, u64 at)
{
	u64 next = READ_ONCE(links_at(w, at)->next), prev = READ_ONCE(links_at(w, at)->prev);

	if (unlikely(!is_hole(w.fit, prev) || READ_ONCE(links_at(w, prev)->next) != at ||
		     (next != at &&
		      (!is_hole(w.fit, next) || READ_ONCE(links_at(w, next)->prev) != at)))) {
		w.fit->damaged = true;
		return;
	}
	WRITE_ONCE(links_at(w, prev)->next, next == at ? prev : next);
	WRITE_ONCE(links_at(w, next)->prev, prev);
}

static __always_inline void bin_remove(struct work w, u64 at, u64 size)
{
	u64 bin = bin_of(size);

	if (w.fit->head[bin] == at)
		bin_remove_first(w, at, bin);
	else
		bin_remove_later(w, at);
}

#endif
