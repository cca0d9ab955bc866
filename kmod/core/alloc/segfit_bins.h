/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bins of segfit. Each is a doubly linked list that runs through its holes.
 *
 * A client with a stale pointer can overwrite these links. So one is followed only if the block map
 * says that it names a hole; that goes for a head too, since it is copied from a link. After a bad
 * link the heap is corrupt, and hands out no more blocks.
 */
#ifndef ALLOCLAB_SEGFIT_BINS_H
#define ALLOCLAB_SEGFIT_BINS_H

#include "core/alloc/segfit.h"

/* The first bytes of each hole. The first hole of a bin does not use its `prev`. */
struct hole_links {
	u32 next;
	u32 prev;
};

static inline struct hole_links *links_in(struct heap *heap, u32 link)
{
	return (struct hole_links *)(heap->memory + ((link - 1ULL) << segfit_of(heap)->map.shift));
}

/* Puts a hole first in its bin. */
static inline void bin_add(struct heap *heap, struct span hole)
{
	struct segfit *fit = segfit_of(heap);
	u64 bin = bin_of(hole.size);
	u32 link = link_to(hole), next = read_link(&fit->map, &fit->head[bin], &fit->corrupt);

	WRITE_ONCE(links_in(heap, link)->next, next);
	if (next)
		WRITE_ONCE(links_in(heap, next)->prev, link);
	fit->head[bin] = link;
	__set_bit(bin, fit->nonempty);
}

/* Unlinks a hole that is not first in its bin. Both of its neighbours must link back to it. */
static inline void bin_remove_later(struct heap *heap, u32 link)
{
	struct segfit *fit = segfit_of(heap);
	u32 next = read_link(&fit->map, &links_in(heap, link)->next, &fit->corrupt);
	u32 prev = read_link(&fit->map, &links_in(heap, link)->prev, &fit->corrupt);

	if (!prev || READ_ONCE(links_in(heap, prev)->next) != link ||
	    (next && READ_ONCE(links_in(heap, next)->prev) != link)) {
		fit->corrupt = true;
		return;
	}
	WRITE_ONCE(links_in(heap, prev)->next, next);
	if (next)
		WRITE_ONCE(links_in(heap, next)->prev, prev);
}

static inline void bin_remove(struct heap *heap, struct span hole)
{
	struct segfit *fit = segfit_of(heap);
	u64 bin = bin_of(hole.size);

	if (fit->head[bin] != link_to(hole)) {
		bin_remove_later(heap, link_to(hole));
		return;
	}
	fit->head[bin] = READ_ONCE(links_in(heap, link_to(hole))->next);
	if (!fit->head[bin])
		__clear_bit(bin, fit->nonempty);
}

/* ---- Searching the bins. A bad link sets *corrupt, and the rest of its bin is passed over. ----
 */

/* The first hole of the first bin, from `bin` up, that has any; or NO_SPAN. */
static inline struct span first_from_bin(const struct segfit *fit, u64 bin, bool *corrupt)
{
	for (; (bin = find_next_bit(fit->nonempty, MAX_BINS, bin)) < MAX_BINS; bin++) {
		struct span hole = hole_at(&fit->map, fit->head[bin] - 1ULL);

		if (bin_of(hole.size) == bin)
			return hole;
		*corrupt = true;
	}
	return NO_SPAN;
}

/* The next hole of the same bin, or else the first of a later bin; or NO_SPAN. */
static inline struct span next_in_bins(struct heap *heap, struct span hole, bool *corrupt)
{
	const struct segfit *fit = segfit_of(heap);
	u32 link = read_link(&fit->map, &links_in(heap, link_to(hole))->next, corrupt);
	struct span next = linked_hole(&fit->map, link);
	u64 bin = bin_of(hole.size);

	/* Insisting on the link back, and on never meeting the head again, rules out a cycle. */
	if (bin_of(next.size) == bin && link != fit->head[bin] &&
	    READ_ONCE(links_in(heap, link)->prev) == link_to(hole))
		return next;
	if (link)
		*corrupt = true;
	return first_from_bin(fit, bin + 1, corrupt);
}

#endif
