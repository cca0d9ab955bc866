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
	u64 free;
	struct gc_totals survivors;
};

/* Makes an edge lead to its target's copy, which it makes if there is none yet. */
static void forward(struct gc *gc, gc_ref *edge, void *arg)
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
		gc_totals_add(&evacuation->survivors, original, size);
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

u64 gc_evacuate(struct gc *gc, u64 from, u64 to, struct gc_totals others)
{
	struct evacuation evacuation = { gc_ref_at(from), .free = to, .survivors = others };

	gc_visit(gc, GC_NIL, forward, &evacuation);
	if (gc->collector->sets & GC_REMEMBERED)
		forward_remembered(gc, &evacuation);
	for (u64 scan = to; scan < evacuation.free;) {
		gc_ref ref = gc_ref_at(scan);
		const struct gc_object *object = object_at(gc, ref);

		scan += gc_size_of(object);
		gc_visit(gc, ref, forward, &evacuation);
		/* Passing an object with no slots is no work, but millions may lie in a row. */
		if (!object->refs)
			heap_work(gc->heap, 1);
	}
	gc_counts(gc)->bytes_copied += evacuation.free - to;
	gc_reclaim_space(gc, from, gc->mutator.top, evacuation.survivors);
	if (evacuation.free > to)
		count_reach(gc->heap, evacuation.free);
	return evacuation.free;
}
