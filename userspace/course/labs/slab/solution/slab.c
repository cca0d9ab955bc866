// SPDX-License-Identifier: GPL-2.0
/*
 * A slab allocator. The heap is pages of 1 KiB. A slab is one page, cut into the equal slots of a
 * class: 16, 32, ... 512 bytes. A larger request takes a run of whole pages.
 *
 * Each page has four words of metadata. A class's slabs that have a free slot are on its partial
 * list, which is doubly linked so that a slab can leave from the middle.
 */
#include "alloclab_plugin.h"

#define PAGE	1024ULL
#define CLASSES 6

enum field {
	SIZE, /* of a slot; or of a large block, in each of its pages; 0 in a free page */
	USED, /* bit i is 1 if slot i is live */
	NEXT, /* a page's number, or NONE */
	PREV,
	FIELDS
};

static u64 pages;
static u64 partial[CLASSES]; /* each list's first page, or NONE */

static u64 field_of(u64 page, enum field field)
{
	return META + 8 * (page * FIELDS + field);
}

u64 my_metadata(u64 heap_size)
{
	return field_of(heap_size / PAGE, 0) - META;
}

void my_init(u64 heap_size, u64 option)
{
	pages = heap_size / PAGE;
	for (u64 i = 0; i < CLASSES; i++)
		partial[i] = NONE;
}

/* ---- The page allocator, which is given ---- */

static void set_size(u64 page, u64 count, u64 size)
{
	while (count--)
		store(field_of(page++, SIZE), size);
}

/* Takes the lowest `count` free pages in a row, sets their SIZE, and returns the first; or NONE. */
static u64 take_pages(u64 count, u64 size)
{
	for (u64 page = 0, run = 0; page < pages; page++) {
		run = load(field_of(page, SIZE)) ? 0 : run + 1;
		if (run == count) {
			set_size(page + 1 - count, count, size);
			return page + 1 - count;
		}
	}
	return NONE;
}

static void give_pages(u64 page, u64 count)
{
	set_size(page, count, 0);
}

/* ---- Slabs ---- */

/* The smallest class whose slots, of 16 << class bytes, hold `size`. */
static u64 class_for(u64 size)
{
	// SOLUTION BEGIN
	u64 class = 0;

	while (16ULL << class < size)
		class += 1;
	return class;
	// SKELETON: return 0; /* TODO, step 1 */
	// SOLUTION END
}

/* What USED is when every slot of a slab is live. */
static u64 all_used(u64 class)
{
	// SOLUTION BEGIN
	return ~0ULL >> (64 - PAGE / (16 << class));
	// SKELETON: return 0; /* TODO, step 2 */
	// SOLUTION END
}

static void join_partial(u64 class, u64 page)
{
	// SOLUTION BEGIN
	store(field_of(page, NEXT), partial[class]);
	store(field_of(page, PREV), NONE);
	if (partial[class] != NONE)
		store(field_of(partial[class], PREV), page);
	partial[class] = page;
	// SKELETON: /* TODO, step 1 */
	// SOLUTION END
}

static void leave_partial(u64 class, u64 page)
{
	// SOLUTION BEGIN
	u64 next = load(field_of(page, NEXT)), prev = load(field_of(page, PREV));

	if (next != NONE)
		store(field_of(next, PREV), prev);
	if (prev != NONE)
		store(field_of(prev, NEXT), next);
	else
		partial[class] = next;
	// SKELETON: /* TODO, steps 2 and 4 */
	// SOLUTION END
}

u64 my_alloc(u64 size)
{
	// SOLUTION BEGIN
	u64 class = class_for(size), count = (size + PAGE - 1) / PAGE, page, used, slot;

	if (class >= CLASSES) {
		page = take_pages(count, count * PAGE);
		return page == NONE ? NONE : page * PAGE;
	}
	if (partial[class] == NONE) {
		page = take_pages(1, 16 << class);
		if (page == NONE)
			return NONE;
		join_partial(class, page);
	}
	page = partial[class];
	used = load(field_of(page, USED));
	slot = __builtin_ctzll(~used);
	used |= 1ULL << slot;
	store(field_of(page, USED), used);
	if (used == all_used(class))
		leave_partial(class, page);
	return page * PAGE + slot * (16 << class);
	// SKELETON: return NONE; /* TODO, steps 1, 2 and 5 */
	// SOLUTION END
}

void my_free(u64 offset)
{
	// SOLUTION BEGIN
	u64 page = offset / PAGE, size = load(field_of(page, SIZE)), class = class_for(size), used;

	if (class >= CLASSES) {
		give_pages(page, size / PAGE);
		return;
	}
	used = load(field_of(page, USED));
	if (used == all_used(class))
		join_partial(class, page);
	used &= ~(1ULL << offset % PAGE / size);
	store(field_of(page, USED), used);
	if (!used) {
		leave_partial(class, page);
		give_pages(page, 1);
	}
	// SKELETON: /* TODO, steps 3, 4 and 5 */
	// SOLUTION END
}
