// SPDX-License-Identifier: GPL-2.0
/*
 * Two semispaces: allocate in one until it is full, copy what is live to the other, and swap.
 *
 *   full     | A | b | C | d | e | F |         reserve         |
 *   after    |        reserve        | A | C | F |    free     |
 *
 * Invariants: every object is in the current half, below its free bytes. Survivors cannot outgrow
 * the half that they came from, so the reserve always holds them.
 *
 * Costs: allocation is an addition, and a collection's work depends only on what is live. But half
 * of the heap is idle, and a long-lived object is copied again at every collection.
 */
#include "core/gc/gc.h"

static int setup(struct gc *gc)
{
	gc->boundary = ALIGN_DOWN(gc->heap->size / 2, GC_GRANULE);
	gc_set_bump_region(gc, 0, gc->boundary);
	return 0;
}

/* Where it starts: at 0 or at the boundary. The bump region ends where it does. */
static u64 current_half(const struct gc *gc)
{
	return gc->mutator.limit - gc->boundary;
}

static void collect(struct gc *gc)
{
	u64 from = current_half(gc);
	u64 to = from ? 0 : gc->boundary;
	u64 top;

	gc_pause(gc);
	gc_enter_phase(gc, ALLOCLAB_PHASE_COPY);
	top = gc_evacuate(gc, from, to, (struct gc_totals){ 0 });
	gc_set_bump_region(gc, top, to + gc->boundary);
	gc_finish(gc, gc_used(gc));
}

static const char *check(struct gc *gc)
{
	gc_ref first = gc_next(&gc->starts, GC_NIL);

	if (gc->boundary > gc->heap->size / 2 ||
	    (current_half(gc) && current_half(gc) != gc->boundary))
		return "the reserve is not the other half of the heap";
	if (first && gc_offset(first) != current_half(gc))
		return "the objects do not start where the current semispace does";
	if (gc->mutator.top != current_half(gc) + gc_used(gc))
		return "the objects do not fill the semispace up to its free block";
	return NULL;
}

const struct collector copying_collector = {
	.allocator = {
		.name = "copying",
		.summary = "copies the live objects from one half of the heap to the other",
		GC_OPERATIONS,
	},
	.state_size = sizeof(struct gc),
	.allocate = gc_bump_or_collect,
	.collect = collect,
	.setup = setup,
	.check = check,
};
