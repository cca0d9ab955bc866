/* SPDX-License-Identifier: GPL-2.0 */
/* The free-list allocator's state, and the list behind it. freelist.c explains the idea. */
#ifndef ALLOCLAB_FREELIST_H
#define ALLOCLAB_FREELIST_H

#include "core/alloc/address_index.h"
#include "core/alloc/allocators.h"
#include "core/alloc/block_map.h"

enum { FREELIST_FIT, FREELIST_ORDER, FREELIST_COALESCE, FREELIST_HEADER, FREELIST_SPLIT };
enum { FIT_FIRST, FIT_NEXT, FIT_BEST, FIT_WORST };
enum { ORDER_ADDR, ORDER_LIFO, ORDER_FIFO, ORDER_SIZE };
enum { SPLIT_LOW, SPLIT_HIGH };

/* A run of holes in a linked list that did not fit an aligned search, and a hint about them. */
struct misfits {
	u32 first; /* this and the next are links */
	u32 last;
	u32 holes;
	u32 hint;
};

struct freelist {
	struct block_map map;
	struct address_index index; /* in every order, since it also finds the largest hole */
	const struct list_order *order;
	u8 *links;     /* each hole's own first bytes, or a table if a granule is too small */
	u8 link_shift; /* from one granule's links to the next one's */
	bool corrupt;  /* a client overwrote a link, and the list is no longer followed */
	u32 head;      /* or the root, when by size */
	u32 tail;
	u32 rover;	 /* where next fit resumes; NO_LINK means at the head */
	u32 header;	 /* in granules */
	u32 lowest_used; /* granule, ever */
	struct misfits misfits;
};

/* A way to keep the list. Only `next` is needed. */
struct list_order {
	u32 link_bytes; /* for each hole; a power of two */
	void (*insert)(struct freelist *list, struct span hole, u32 after);
	u32 (*remove)(struct freelist *list, struct span hole);
	/* It may skip holes that do not fit, but counts in *searched all that a walk would. */
	struct span (*next)(struct freelist *list, struct span hole, const struct hole_query *query,
			    u64 *searched);
	/* Whether the order's own hints are true of the list, which is whole. */
	bool (*check_hints)(struct freelist *list);
};

extern const struct list_order by_arrival, by_size;

static inline struct freelist *freelist_of(struct heap *heap)
{
	return (struct freelist *)heap->state;
}

static inline struct heap *heap_of(struct freelist *list)
{
	return container_of((void *)list, struct heap, state);
}

static inline u64 header_bytes(const struct freelist *list)
{
	return (u64)list->header << list->map.shift;
}

static inline u64 count_holes(const struct freelist *list)
{
	return address_index_holes(&list->index);
}

static inline u32 *links_of(const struct freelist *list, u32 link)
{
	return (u32 *)(list->links + ((u64)(link - 1) << list->link_shift));
}

static inline u32 follow(struct freelist *list, const u32 *place)
{
	return read_link(&list->map, place, &list->corrupt);
}

static inline u32 set_corrupt(struct freelist *list)
{
	list->corrupt = true;
	return NO_LINK;
}

/* ---- freelist_list.c ---- */

/* Unless the list is sorted, the hole goes behind `after`, or first if that is NO_LINK. */
void insert_hole(struct freelist *list, struct span hole, u32 after);
/* Returns the `after` that puts another hole in this one's place. */
u32 remove_hole(struct freelist *list, struct span hole);
/* The next in the list, or the first if `hole` is NO_SPAN. */
struct span next_hole(struct freelist *list, struct span hole);
struct span lowest_hole_from(struct freelist *list, u64 at);

struct hole_search {
	struct freelist *list;
	struct hole_query query;
	u64 searched; /* holes that a plain walk would have looked at so far */
};

struct span search_first(struct hole_search *search);
struct span search_next(struct hole_search *search, struct span hole);

/* Goes once round the list from the rover. It may skip holes that the fit would not choose. */
#define for_each_hole(hole, search) \
	for (hole = search_first(search); hole.size; hole = search_next(search, hole))

u64 freelist_max_size(const struct spec *spec);
u64 freelist_state_bytes(const struct spec *spec, u64 size);
int freelist_setup(struct heap *heap);
void freelist_teardown(struct heap *heap);

/* ---- freelist_linked.c and freelist_misfits.c ---- */

u32 link_after(struct freelist *list, u32 link);
u32 skip_misfits(struct freelist *list, u32 link, const struct hole_query *query, u64 *searched);
void forget_misfit(struct freelist *list, struct span hole);
bool check_misfits(struct freelist *list);

/* ---- freelist_inspect.c ---- */

void freelist_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void freelist_gaps(struct heap *heap, struct gaps *gaps);
u64 freelist_reach(struct heap *heap);
u64 freelist_needs(struct heap *heap, u64 size);
void freelist_stats(struct heap *heap, struct alloclab_stats *stats);
walk_step freelist_next_free;
const char *freelist_check(struct heap *heap);

#endif
