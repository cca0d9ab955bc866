// SPDX-License-Identifier: GPL-2.0
/*
 * Copying the live objects out of a space, breadth first (Cheney).
 *
 *   to-space   | scanned: slots lead to copies | copied: slots lead to originals |  free
 *                                              ^ scan                            ^ free
 *
 * The copies between `scan` and `free` are the queue of work, so no other is needed. An original
 * keeps its copy's reference in its `word`: a second edge to it finds this forwarding pointer, and
 * the object is not copied again. Garbage is never looked at.
 */
#include "core/gc/gc.h"

struct evacuation {
	gc_ref first; /* of the space being emptied; anything below it stays where it is */
	gc_ref end;
	u64 free;
	struct gc_tally kept;
};

static __always_inline void forward(struct gc *gc, gc_ref *edge, void *arg)
{
	struct evacuation *evacuation = arg;
	struct gc_object *original;

	if (*edge < evacuation->first)
		return;
	original = object_at(gc, *edge);
	if (!original->word) {
		gc_ref copy = gc_ref_at(evacuation->free);
		u64 size = gc_size_of(original);

		gc_copy(gc, copy, *edge, size);
		original->word = copy;
		evacuation->free += size;
		tally_add(&evacuation->kept, original, size);
		bitset_add(&gc->starts, copy);
	}
	*edge = original->word;
}

/* Slots outside the space that may lead into it are roots too. Afterwards none does. */
static void forward_remembered(struct gc *gc, struct evacuation *evacuation)
{
	gc_ref *slots = (gc_ref *)gc->mutator.memory;

	for (u64 slot = 0; (slot = bitset_next(&gc->remembered, slot)) != BITSET_NONE;) {
		bitset_remove(&gc->remembered, slot);
		gc_work(gc, 1);
		forward(gc, slots + slot, evacuation);
	}
}

/* Only for those who watch, so it counts as no work. */
static void show_garbage(struct gc *gc, const struct evacuation *evacuation)
{
	gc_ref ref = evacuation->first - 1;

	while ((ref = gc_next(&gc->starts, ref)) && ref < evacuation->end) {
		if (!object_at(gc, ref)->word)
			gc_event(gc, RECLAIM, .offset = gc_offset(ref), .size = size_at(gc, ref));
		heap_work(gc->heap, 1);
	}
}

u64 gc_evacuate(struct gc *gc, u64 from, u64 to, struct gc_tally others)
{
	struct evacuation evacuation = { .first = gc_ref_at(from),
					 .end = gc_ref_at(gc->mutator.top),
					 .free = to,
					 .kept = others };

	gc_visit(gc, GC_NIL, forward, &evacuation);
	if (gc->collector->sets & GC_REMEMBERED)
		forward_remembered(gc, &evacuation);
	for (u64 scan = to; scan < evacuation.free; scan += size_at(gc, gc_ref_at(scan))) {
		gc_visit(gc, gc_ref_at(scan), forward, &evacuation);
		/* Passing an object with no slots is no work, but millions may lie in a row. */
		if (!object_at(gc, gc_ref_at(scan))->refs)
			heap_work(gc->heap, 1);
	}

	if (env_watched(gc->heap->arena->log))
		show_garbage(gc, &evacuation);
	gc_clear(gc, &gc->starts, evacuation.first, evacuation.end);
	gc_keep_only(gc, evacuation.kept);
	if (evacuation.free > to)
		count_reach(gc->heap, evacuation.free);
	return evacuation.free;
}
