// SPDX-License-Identifier: GPL-2.0
/*
 * The alignment hint of a linked free list. It remembers the longest run of holes that an aligned
 * search went by, so that the next such search can skip them all in one step.
 */
#include "core/alloc/freelist.h"

/* Goes on from `link` to the first hole that is large enough once it is aligned. */
u32 skip_misfits(struct freelist *list, u32 link, const struct hole_query *query, u64 *searched)
{
	struct misfits *known = &list->misfits, run = { .first = link };
	u64 most = 0;

	for (; link; link = link_after(list, run.last)) {
		u64 usable = hint_usable(known->hint, query->align);
		bool skip = link == known->first && usable < query->size;

		if (!skip)
			usable = usable_size(linked_hole(&list->map, link), query);
		if (usable >= query->size)
			break;
		run.last = skip ? known->last : link;
		run.holes += skip ? known->holes : 1;
		most = max(most, usable);
		heap_work(heap_of(list), 1);
		/* A client that rewrites the links as they are followed could lead it in a ring. */
		if (run.holes > count_holes(list))
			return set_corrupt(list);
	}
	run.hint = make_hint(most, query->align);
	if (run.holes > known->holes)
		*known = run;
	*searched += run.holes;
	return link;
}

/*
 * A hole that leaves the list may have been in the run. If the hint shows that it was not, neither
 * is a hole that takes its place, and any other joins the list at an end.
 */
void forget_misfit(struct freelist *list, struct span hole)
{
	if (list->misfits.holes && hint_covers(list->misfits.hint, hole, list->header))
		list->misfits = (struct misfits){ 0 };
}

bool check_misfits(struct freelist *list)
{
	const struct misfits *run = &list->misfits;
	u32 link = follow(list, &run->first), last = NO_LINK;

	for (u32 left = run->holes; left; left--, cond_resched()) {
		if (!link || !hint_covers(run->hint, linked_hole(&list->map, link), list->header))
			return false;
		last = link;
		link = link_after(list, last);
	}
	return last == run->last;
}
