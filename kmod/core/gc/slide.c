// SPDX-License-Identifier: GPL-2.0
/*
 * Sliding the marked objects together, in three passes over them (the Lisp 2 algorithm).
 *
 *   1. plan     give each its new address, in its `word`
 *   2. update   make each edge lead to its target's new address
 *   3. move     lowest first, so that none lands on one that has yet to move
 *
 * Each pass follows the mark bits, and so skips garbage without reading it.
 */
#include "core/gc/gc.h"

static struct gc_tally plan(struct gc *gc)
{
	struct gc_tally kept = { 0 };

	gc_for_each(ref, &gc->marks) {
		struct gc_object *object = object_at(gc, ref);

		gc_work(gc, 1);
		object->word = gc_ref_at(kept.granted);
		tally_add(&kept, object, gc_size_of(object));
	}
	return kept;
}

static void update(struct gc *gc, gc_ref *edge, void *arg)
{
	*edge = object_at(gc, *edge)->word;
}

static void move(struct gc *gc)
{
	gc_for_each(ref, &gc->marks) {
		struct gc_object *object = object_at(gc, ref);
		u64 size = gc_size_of(object);
		gc_ref to = object->word;

		gc_work(gc, 1);
		object->word = 0;
		bitset_add(&gc->starts, to);
		if (to != ref)
			gc_copy(gc, to, ref, size);
	}
}

/* Only for those who watch, so it counts as no work. */
static void show_garbage(struct gc *gc)
{
	gc_for_each(ref, &gc->starts) {
		if (!bitset_has(&gc->marks, ref))
			gc_event(gc, RECLAIM, .offset = gc_offset(ref), .size = size_at(gc, ref));
		heap_work(gc->heap, 1);
	}
}

u64 gc_slide(struct gc *gc)
{
	gc_enter_phase(gc, ALLOCLAB_PHASE_COMPACT);
	if (env_watched(gc->heap->arena->log))
		show_garbage(gc);
	gc_clear(gc, &gc->starts, 0, gc->starts.bits);

	gc_keep_only(gc, plan(gc));
	gc_visit_all(gc, &gc->marks, update, NULL);
	move(gc);

	gc_clear(gc, &gc->marks, 0, gc->marks.bits);
	return gc->mutator.held.granted;
}
