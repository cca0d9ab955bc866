// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating in order from a window of free bytes, as the collectors that move objects do.
 *
 *   | object | object | object | object |  free  |
 *                     ^ indexed         ^ top    ^ limit
 */
#include "core/gc/gc.h"

void gc_open_window(struct gc *gc, u64 top, u64 limit)
{
	gc->mutator.top = top;
	gc->mutator.limit = limit;
	gc->indexed = top;
}

gc_ref gc_try_bump(struct gc *gc, u64 size)
{
	return gc_window_has(&gc->mutator, size) ? gc_ref_at(gc_bump(&gc->mutator, size)) : GC_NIL;
}

gc_ref gc_bump_or_collect(struct gc *gc, u64 *size)
{
	if (!gc_window_has(&gc->mutator, *size))
		gc->collector->collect(gc);
	return gc_try_bump(gc, *size);
}

/*
 * The library's inline path does not add its objects to `starts`, since most will die with nobody
 * having asked where they are. Whoever does ask calls this first. So does each request for a new
 * object, which means that in a shared or watched arena there is never anything to do.
 */
void gc_catch_up(struct gc *gc)
{
	while (gc->indexed < gc->mutator.top) {
		gc_ref ref = gc_ref_at(gc->indexed);

		bitset_add(&gc->starts, ref);
		gc->indexed += size_at(gc, ref);
		count_reach(gc->heap, gc->indexed);
	}
}

void gc_clear(struct gc *gc, struct bitset *set, u64 from, u64 end)
{
	while ((from = bitset_next(set, from)) < end) {
		bitset_remove_word(set, from / 64, bitmap_word_mask(from, end));
		heap_work(gc->heap, 1);
	}
}
