// SPDX-License-Identifier: GPL-2.0
/*
 * Mark and sweep (McCarthy): when the heap is full, mark all that the roots reach, then free the
 * rest. An object never moves.
 *
 *   marked   | A* | b | C* | d | e | F* |
 *   swept    | A  |   | C  |       | F  |      d and e have become one free block
 *
 * Invariant: between collections nothing is marked.
 *
 * Costs: assignments are free. A collection marks the live objects but sweeps them all, dead or
 * alive, in one pause. The holes that it leaves may each be too small for the next request.
 */
#include "core/gc/gc.h"

static void collect(struct gc *gc)
{
	gc_pause(gc);
	gc_mark_by_reversal(gc);
	gc_start_sweep(gc);
	gc_sweep(gc, U64_MAX);
	gc_finish(gc, gc_used(gc));
}

static gc_ref allocate(struct gc *gc, u64 *size)
{
	gc_ref ref = gc_alloc_block(gc, size);

	if (ref)
		return ref;
	collect(gc);
	return gc_alloc_block(gc, size);
}

static const struct setting settings[] = {
	GC_HEAP_SETTING,
	{ 0 },
};

const struct collector marksweep_collector = {
	.allocator = {
		.name = "marksweep",
		.summary = "marks from the roots when the heap is full, and frees the rest",
		.settings = settings,
		.inner = gc_inner,
		GC_OPERATIONS,
	},
	.state_size = sizeof(struct gc),
	.sets = GC_MARKS,
	.allocate = allocate,
	.collect = collect,
};
