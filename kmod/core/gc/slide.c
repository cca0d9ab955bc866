// SPDX-License-Identifier: GPL-2.0
/*
 * Sliding the marked objects together, in three passes over them (the Lisp 2 algorithm).
 *
 *   1. compute_locations   give each a forwarding pointer, in its `word`, to its new address
 *   2. update_reference    make each edge lead to its target's new address
 *   3. relocate            lowest first, so that none lands on one that has yet to move
 *
 * Each pass follows the mark bits, and so skips garbage without reading it.
 */
#include "core/gc/gc.h"

static struct gc_totals compute_locations(struct gc *gc)
{
	struct gc_totals survivors = { 0 };

	gc_for_each(gc, ref, &gc->marks) {
		struct gc_object *object = object_at(gc, ref);

		object->word = gc_ref_at(survivors.granted);
		gc_totals_add(&survivors, object, gc_size_of(object));
	}
	return survivors;
}

static void update_reference(struct gc *gc, gc_ref *edge, void *arg)
{
	*edge = object_at(gc, *edge)->word;
}

static void relocate(struct gc *gc)
{
	gc_for_each(gc, ref, &gc->marks) {
		struct gc_object *object = object_at(gc, ref);
		u64 size = gc_size_of(object);
		gc_ref to = object->word;

		object->word = 0;
		bitset_add(&gc->starts, to);
		if (to == ref)
			continue;
		gc_copy(gc, to, ref, size);
		gc_counts(gc)->bytes_copied += size;
	}
}

u64 gc_slide(struct gc *gc)
{
	gc_enter_phase(gc, ALLOCLAB_PHASE_COMPACT);
	gc_reclaim_space(gc, 0, gc_end(gc), compute_locations(gc));
	gc_visit_all(gc, &gc->marks, update_reference, NULL);
	relocate(gc);
	gc_clear(gc, &gc->marks, 0, gc->marks.bits);
	return gc_used(gc);
}
