// SPDX-License-Identifier: GPL-2.0
/* The invariants that hold under every collector, between any two requests. */
#include "core/gc/gc.h"

/* `floor` is where the object before it ends. */
static const char *check_object(struct gc *gc, gc_ref ref, u64 floor, u64 *granted)
{
	u64 offset = gc_offset(ref);

	*granted = size_at(gc, ref);
	if (offset < floor)
		return "two objects overlap";
	if (*granted > gc->heap->size - offset)
		return "an object runs past the end of the arena";
	if (gc->heap->inner) {
		struct alloclab_extent block = heap_extent(gc->heap->inner, offset);

		if (block.kind != ALLOCLAB_EXTENT_LIVE || block.offset != offset ||
		    block.size < *granted)
			return "an object does not lie in a block of its own";
		*granted = block.size;
	} else if (offset < gc->mutator.limit && offset + *granted > gc->mutator.top) {
		return "an object lies in free space";
	}
	if (object_at(gc, ref)->word && gc->collector != &refcount_collector)
		return "an object still holds a forwarding pointer or a cursor";
	return NULL;
}

static const char *check_objects(struct gc *gc)
{
	struct gc_tally found = { 0 };
	u64 floor = 0;

	gc_for_each(ref, &gc->starts) {
		u64 granted;
		const char *broken = check_object(gc, ref, floor, &granted);

		if (broken)
			return broken;
		gc_work(gc, 1);
		tally_add(&found, object_at(gc, ref), granted);
		floor = gc_offset(ref) + granted;
	}
	if (memcmp(&found, &gc->mutator.held, sizeof(found)))
		return "the objects do not add up to the counts";
	return NULL;
}

static void check_edge(struct gc *gc, gc_ref *edge, void *broken)
{
	if (*edge >= gc->starts.bits || !bitset_has(&gc->starts, *edge))
		*(const char **)broken = "a reference leads to no object";
	else if (gc_is_condemned(gc, *edge))
		*(const char **)broken = "a reference leads to an object that is about to be swept";
}

static const char *check_edges(struct gc *gc)
{
	const char *broken = NULL;

	gc_visit(gc, GC_NIL, check_edge, &broken);
	gc_for_each(ref, &gc->starts) {
		gc_work(gc, 1);
		if (!gc_is_condemned(gc, ref))
			gc_visit(gc, ref, check_edge, &broken);
	}
	return broken;
}

static const char *check_marks(struct gc *gc)
{
	gc_for_each(ref, &gc->marks) {
		gc_work(gc, 1);
		if (!bitset_has(&gc->starts, ref))
			return "a mark belongs to no object";
		if (gc->phase == ALLOCLAB_PHASE_IDLE ||
		    (gc->phase == ALLOCLAB_PHASE_SWEEP && ref <= gc->swept))
			return "a mark has outlasted its collection";
	}
	return NULL;
}

/* Each part trusts only what the parts before it have shown. */
const char *gc_check(struct heap *heap)
{
	struct gc *gc = gc_of(heap);
	const char *broken;

	gc_catch_up(gc);
	broken = check_objects(gc);
	if (!broken)
		broken = check_edges(gc);
	if (!broken && gc->collector->sets & GC_MARKS)
		broken = check_marks(gc);
	if (!broken && gc->collector->check)
		broken = gc->collector->check(gc);
	return broken;
}
