// SPDX-License-Identifier: GPL-2.0
/* The invariants that hold under every collector, between any two requests. */
#include "core/gc/gc.h"

static const char *check_mutator(struct gc *gc)
{
	const struct gc_mutator *mutator = &gc->mutator;

	if (gc->starts_end > mutator->top || mutator->top > mutator->limit ||
	    mutator->limit > (gc->heap->inner ? 0 : gc_end(gc)))
		return "the bump region is out of its bounds";
	if (mutator->young != (gc->collector->sets & GC_REMEMBERED ? gc_ref_at(gc->boundary) : 0))
		return "the young objects do not start where the nursery does";
	if (mutator->root_count > gc->root_capacity)
		return "a root has no storage";
	for (u64 root = mutator->root_count; root < gc->root_capacity; root++) {
		gc_work(gc, 1);
		if (mutator->roots[root])
			return "a root beyond the last is not nil";
	}
	if (gc->phase != ALLOCLAB_PHASE_IDLE && !gc->collector->is_incremental)
		return "a collection was left unfinished";
	return NULL;
}

static const char *check_summaries(struct gc *gc)
{
	const struct bitset *sets[] = { &gc->starts, &gc->marks, &gc->greys, &gc->remembered };

	for (u32 i = 0; i < ARRAY_SIZE(sets); i++)
		if (sets[i]->bits && bitset_count(sets[i]) == BITSET_NONE)
			return "a bitmap's summary stands for no object";
	return NULL;
}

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
	} else if (offset + *granted > gc->mutator.top) {
		return "an object lies in free space";
	}
	if (object_at(gc, ref)->word && !gc->collector->counts_references)
		return "an object still holds a forwarding pointer or a cursor";
	return NULL;
}

static const char *check_objects(struct gc *gc)
{
	struct gc_totals found = { 0 };
	u64 floor = 0;

	gc_for_each(gc, ref, &gc->starts) {
		u64 granted;
		const char *broken = check_object(gc, ref, floor, &granted);

		if (broken)
			return broken;
		gc_totals_add(&found, object_at(gc, ref), granted);
		floor = gc_offset(ref) + granted;
	}
	if (memcmp(&found, &gc->mutator.used, sizeof(found)))
		return "the objects do not add up to the counts";
	return NULL;
}

/* Each object has a block of its own, so any more blocks hold none. */
static const char *check_blocks(struct gc *gc)
{
	u64 blocks = 0;

	for (u64 offset = 0; gc->heap->inner && offset < gc->heap->size; gc_work(gc, 1)) {
		struct alloclab_extent block = heap_extent(gc->heap->inner, offset);

		blocks += block.kind == ALLOCLAB_EXTENT_LIVE;
		offset = block.offset + block.size;
	}
	return blocks > gc->mutator.used.objects ? "a block is lost: it holds no object" : NULL;
}

static void check_edge(struct gc *gc, gc_ref *edge, void *broken)
{
	if (*edge >= gc->starts.bits || !bitset_has(&gc->starts, *edge))
		*(const char **)broken = "a reference leads to no object";
	else if (gc_is_unswept_garbage(gc, *edge))
		*(const char **)broken = "a reference leads to an object that is about to be swept";
}

static const char *check_edges(struct gc *gc)
{
	const char *broken = NULL;

	gc_visit(gc, GC_NIL, check_edge, &broken);
	gc_for_each(gc, ref, &gc->starts)
		if (!gc_is_unswept_garbage(gc, ref))
			gc_visit(gc, ref, check_edge, &broken);
	return broken;
}

static const char *check_colours(struct gc *gc)
{
	if (!(gc->collector->sets & GC_MARKS))
		return NULL;
	gc_for_each(gc, ref, &gc->marks) {
		if (!bitset_has(&gc->starts, ref))
			return "a mark belongs to no object";
		if (gc->phase == ALLOCLAB_PHASE_IDLE ||
		    (gc->phase == ALLOCLAB_PHASE_SWEEP && ref <= gc->swept))
			return "a mark has outlasted its collection";
	}
	if (!(gc->collector->sets & GC_GREYS))
		return NULL;
	gc_for_each(gc, ref, &gc->greys) {
		if (gc->phase != ALLOCLAB_PHASE_MARK)
			return "an object is grey after marking";
		if (!gc_is_marked(gc, ref))
			return "a grey object is not marked";
	}
	return NULL;
}

/* Each part trusts only what the parts before it have shown. */
const char *gc_check(struct heap *heap)
{
	struct gc *gc = gc_of(heap);
	const char *broken = check_mutator(gc) ?: check_summaries(gc);

	if (broken)
		return broken;
	gc_update_starts(gc);
	broken = check_objects(gc) ?: check_blocks(gc) ?: check_edges(gc) ?: check_colours(gc);
	return broken || !gc->collector->check ? broken : gc->collector->check(gc);
}
