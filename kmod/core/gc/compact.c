// SPDX-License-Identifier: GPL-2.0
/*
 * Mark and compact: when the heap is full, mark what is live and slide it all to the bottom.
 *
 *   marked   | A* | b | C* | d | e | F* |
 *   slid     | A  | C  | F  |   free    |
 *
 * Sliding keeps the objects in the order in which they were allocated.
 *
 * Invariant: the objects lie side by side, with no gaps, below one free block.
 *
 * Costs: allocation is an addition, and no byte is lost to holes or to a reserve. The price is a
 * long pause when much is live: one pass over those objects to mark them, and three more to move
 * them.
 */
#include "core/gc/gc.h"

static int setup(struct gc *gc)
{
	gc_set_bump_region(gc, 0, gc_end(gc));
	return 0;
}

static void collect(struct gc *gc)
{
	gc_pause(gc);
	gc_mark_by_reversal(gc);
	gc_set_bump_region(gc, gc_slide(gc), gc_end(gc));
	gc_finish(gc, gc_used(gc));
}

static const char *check(struct gc *gc)
{
	if (gc->mutator.top != gc_used(gc))
		return "there is a gap between objects";
	if (gc->mutator.limit != gc_end(gc))
		return "the free block does not reach the end of the heap";
	return NULL;
}

const struct collector compact_collector = {
	.allocator = {
		.name = "compact",
		.summary = "slides the live objects together, in order, leaving one free block",
		GC_OPERATIONS,
	},
	.state_size = sizeof(struct gc),
	.sets = GC_MARKS,
	.allocate = gc_bump_or_collect,
	.collect = collect,
	.setup = setup,
	.check = check,
};
