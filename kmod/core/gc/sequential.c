// SPDX-License-Identifier: GPL-2.0
/*
 * Sequential allocation, as the collectors that move objects do it. Their free bytes are all in one
 * region, so an allocation only bumps the pointer `top` up by its size.
 *
 *   | object | object | object | object |  bump region  |
 *                     ^ starts_end      ^ top           ^ limit
 */
#include "core/gc/gc.h"

void gc_set_bump_region(struct gc *gc, u64 top, u64 limit)
{
	gc->mutator.top = top;
	gc->mutator.limit = limit;
	gc->starts_end = top;
}

gc_ref gc_try_bump(struct gc *gc, u64 size)
{
	return gc_can_bump(&gc->mutator, size) ? gc_ref_at(gc_bump(&gc->mutator, size)) : GC_NIL;
}

gc_ref gc_bump_or_collect(struct gc *gc, u64 *size)
{
	if (!gc_can_bump(&gc->mutator, *size))
		gc->collector->collect(gc);
	return gc_try_bump(gc, *size);
}

/*
 * The library's inline path does not add its objects to `starts`, since most will die with nobody
 * having asked where they are. Whoever does ask calls this first. So does each request for a new
 * object, which means that in a shared or watched arena there is never anything to do.
 */
void gc_update_starts(struct gc *gc)
{
	while (gc->starts_end < gc->mutator.top) {
		gc_ref ref = gc_ref_at(gc->starts_end);

		bitset_add(&gc->starts, ref);
		gc->starts_end += size_at(gc, ref);
		count_reach(gc->heap, gc->starts_end);
	}
}

void gc_reclaim_space(struct gc *gc, u64 from, u64 end, struct gc_totals survivors)
{
	gc_ref ref = gc_ref_at(from) - 1;

	/* Only the events need a look at the garbage, so that counts as no work. */
	while (env_watched(gc->heap->arena->log) && (ref = gc_next(&gc->starts, ref)) &&
	       gc_offset(ref) < end) {
		if (!object_at(gc, ref)->word)
			gc_event(gc, RECLAIM, .offset = gc_offset(ref), .size = size_at(gc, ref));
		heap_work(gc->heap, 1);
	}
	gc_clear(gc, &gc->starts, gc_ref_at(from), gc_ref_at(end));
	gc_count_survivors(gc, survivors);
}
