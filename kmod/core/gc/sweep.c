// SPDX-License-Identifier: GPL-2.0
/*
 * Objects that never move, each in a block of a manual allocator; and the sweep that frees them.
 *
 *   | A | free | C | d | E* | f | G* |      * is a mark
 *                ^ swept
 *
 * The sweep goes up by address. It frees each object that has no mark, and clears the mark of each
 * that has one, ready for the next collection. It can stop after any object and go on later. The
 * allocator merges each freed block with its free neighbours, so the sweep coalesces as it goes.
 */
#include "core/alloc/allocators.h"
#include "core/gc/gc.h"

void gc_inner(const struct spec *spec, struct spec *inner)
{
	spec_preset(inner, spec->value[0] ? &freelist_allocator : &segfit_allocator);
	inner->value[SPEC_ALIGN] = GC_GRANULE;
}

gc_ref gc_alloc_block(struct gc *gc, u64 *size)
{
	struct heap *inner = gc->heap->inner;
	struct block block;

	if (heap_alloc(inner, &(struct alloc_request){ *size, GC_GRANULE }, &block) != ALLOCLAB_OK)
		return GC_NIL;
	*size = block.size;
	return gc_ref_at(block.offset);
}

void gc_free_object(struct gc *gc, gc_ref ref)
{
	const struct gc_object *object = object_at(gc, ref);
	struct gc_totals survivors = gc->mutator.used;
	struct heap *inner = gc->heap->inner;
	u64 granted = 0;

	/* The header is read first, since the allocator keeps its links in free blocks. */
	survivors.objects--;
	survivors.requested -= gc_payload(object->refs, object->bytes);
	gc_event(gc, RECLAIM, .offset = gc_offset(ref),
		 .size = heap_extent(inner, gc_offset(ref)).size);
	bitset_remove(&gc->starts, ref);
	heap_free(inner, gc_offset(ref), &granted);
	survivors.granted -= granted;
	gc_count_survivors(gc, survivors);
}

void gc_start_sweep(struct gc *gc)
{
	gc->swept = GC_NIL;
	gc_enter_phase(gc, ALLOCLAB_PHASE_SWEEP);
}

bool gc_sweep(struct gc *gc, u64 until)
{
	gc_ref ref;

	while ((ref = gc_next(&gc->starts, gc->swept))) {
		if (gc->work >= until)
			return false;
		gc_work(gc, 1);
		gc->swept = ref;
		if (gc_is_marked(gc, ref)) {
			bitset_remove(&gc->marks, ref);
			gc_colour_event(gc, ref, ALLOCLAB_WHITE);
		} else {
			gc_free_object(gc, ref);
		}
	}
	return true;
}
