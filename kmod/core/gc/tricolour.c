// SPDX-License-Identifier: GPL-2.0
/*
 * Marking that can stop after any edge and go on later (Dijkstra and others).
 *
 *   white --reached--> grey --slots scanned--> black
 *
 * The roots are scanned first, as the edges of nil. After that the grey objects are the work list.
 * It is a bitmap and not a stack, so it cannot overflow; the lowest object is scanned first. When
 * no grey object is left, the white ones are garbage.
 */
#include "core/gc/gc.h"

void gc_start_marking(struct gc *gc)
{
	gc->scanning = GC_NIL;
	gc->scanned = 0;
}

/* Makes a white object grey. */
void gc_shade(struct gc *gc, gc_ref ref)
{
	if (!ref || gc_is_marked(gc, ref))
		return;
	bitset_add(&gc->marks, ref);
	bitset_add(&gc->greys, ref);
	gc_colour_event(gc, ref, ALLOCLAB_GREY);
}

/* Goes on with the current holder, and says whether it is done. One array may take many steps. */
static bool scan(struct gc *gc, u64 until)
{
	struct gc_edges edges = gc_edges(gc, gc->scanning);

	while (gc->scanned < edges.count && gc->work < until) {
		gc_work(gc, 1);
		gc_shade(gc, edges.edge[gc->scanned++]);
	}
	return gc->scanned == edges.count;
}

bool gc_mark(struct gc *gc, u64 until)
{
	while (scan(gc, until)) {
		gc_ref next;

		if (gc->scanning && bitset_has(&gc->greys, gc->scanning)) {
			bitset_remove(&gc->greys, gc->scanning);
			gc_colour_event(gc, gc->scanning, ALLOCLAB_BLACK);
		}
		next = gc_next(&gc->greys, GC_NIL);
		if (!next)
			return true;
		if (gc->work >= until)
			break;
		gc_work(gc, 1);
		gc->scanning = next;
		gc->scanned = 0;
	}
	return false;
}
