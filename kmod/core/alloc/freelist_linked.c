// SPDX-License-Identifier: GPL-2.0
/*
 * The free list of order=lifo and order=fifo: a doubly linked list that runs through the holes.
 *
 *   head --> [ next | prev | ... ] <--> [ next | prev | ... ] <-- tail
 *
 * A client with a stale pointer can overwrite these links. So follow() believes one only if the
 * block map says that it names a hole, and that hole must link back. If not, the list is corrupt.
 */
#include "core/alloc/freelist.h"

enum { NEXT, PREV };

/* The head and the tail serve as the links of NO_LINK, so the ends are no special case. */
static u32 *next_of(struct freelist *list, u32 link)
{
	return link ? &links_of(list, link)[NEXT] : &list->head;
}

static u32 *prev_of(struct freelist *list, u32 link)
{
	return link ? &links_of(list, link)[PREV] : &list->tail;
}

static void join(struct freelist *list, u32 prev, u32 next)
{
	WRITE_ONCE(*next_of(list, prev), next);
	WRITE_ONCE(*prev_of(list, next), prev);
}

/* Insisting on the link back, and on never meeting the head again, rules out a cycle. */
inline u32 link_after(struct freelist *list, u32 link)
{
	u32 next = follow(list, next_of(list, link));

	if (READ_ONCE(*prev_of(list, next)) != link || (link && next == list->head))
		return set_corrupt(list);
	return next;
}

static void linked_insert(struct freelist *list, struct span hole, u32 after)
{
	u32 next = link_after(list, after);

	if (list->corrupt)
		return;
	join(list, after, link_to(hole));
	join(list, link_to(hole), next);
}

static u32 linked_remove(struct freelist *list, struct span hole)
{
	u32 prev = follow(list, prev_of(list, link_to(hole)));
	u32 next = link_after(list, link_to(hole));

	if (link_after(list, prev) != link_to(hole) || list->corrupt)
		return set_corrupt(list);
	join(list, prev, next);
	forget_misfit(list, hole);
	return prev;
}

static struct span linked_next(struct freelist *list, struct span hole,
			       const struct hole_query *query, u64 *searched)
{
	u32 next = link_after(list, link_to(hole));

	if (query->align > 1)
		next = skip_misfits(list, next, query, searched);
	if (next)
		++*searched;
	return linked_hole(&list->map, next);
}

const struct list_order by_arrival = {
	.link_bytes = 2 * sizeof(u32),
	.insert = linked_insert,
	.remove = linked_remove,
	.next = linked_next,
	.check_hints = check_misfits,
};
