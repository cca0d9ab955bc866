// SPDX-License-Identifier: GPL-2.0
/*
 * Depth-first marking in constant space, by pointer reversal (Deutsch, Schorr and Waite).
 *
 * A recursive marker needs a stack as deep as the longest list, just when memory has run out. This
 * one keeps the way back in the objects themselves: on the way down it turns each slot that it
 * follows to point at the parent, and on the way up it turns it back.
 *
 *   before        root -> A -> B -> C -> D
 *   marking C      nil <- A <- B    C -> D
 *                              ^    ^
 *                         parent    here
 *
 * An object's `word` is the slot that it has got to, and so the one that is reversed. The graph is
 * not whole until marking ends, which is why this marker cannot be incremental.
 */
#include "core/gc/gc.h"

/* Marks an object, and says whether this was the first visit. */
static bool mark(struct gc *gc, gc_ref ref)
{
	if (!ref || gc_is_marked(gc, ref))
		return false;
	bitset_add(&gc->marks, ref);
	gc_work(gc, 1);
	gc_colour_event(gc, ref, ALLOCLAB_GREY);
	return true;
}

/* Moves the object's cursor to its next unmarked child, and gives that slot; or NULL. */
static gc_ref *next_child(struct gc *gc, gc_ref ref)
{
	struct gc_edges edges = gc_edges(gc, ref);
	u32 *cursor = &object_at(gc, ref)->word;

	for (u32 i = *cursor; i < edges.count; i++) {
		gc_work(gc, 1);
		if (mark(gc, edges.edge[i])) {
			*cursor = i;
			return edges.edge + i;
		}
	}
	*cursor = 0;
	return NULL;
}

/* One step: `here` moves along the slot, which is left pointing at what was `behind`. */
static void rotate(gc_ref *slot, gc_ref *here, gc_ref *behind)
{
	gc_ref to = *slot;

	*slot = *behind;
	*behind = *here;
	*here = to;
}

static void mark_from(struct gc *gc, gc_ref *root, void *arg)
{
	gc_ref here = *root, parent = GC_NIL;

	if (!mark(gc, here))
		return;
	for (;;) {
		gc_ref *slot = next_child(gc, here);
		struct gc_object *above;

		if (slot) {
			rotate(slot, &here, &parent);
			continue;
		}
		gc_colour_event(gc, here, ALLOCLAB_BLACK);
		if (!parent)
			return;
		/* Going up is going down with the two roles swapped. */
		above = object_at(gc, parent);
		rotate(&above->slot[above->word++], &parent, &here);
	}
}

void gc_mark_by_reversal(struct gc *gc)
{
	gc_enter_phase(gc, ALLOCLAB_PHASE_MARK);
	gc_visit(gc, GC_NIL, mark_from, NULL);
}
