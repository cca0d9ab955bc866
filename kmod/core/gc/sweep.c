// SPDX-License-Identifier: GPL-2.0
/*
 * Objects that never move, in the blocks of a manual allocator; and the sweep that gives them back.
 * The allocator merges each freed block with its free neighbours, so a sweep coalesces as it goes.
 */
#include "core/alloc/allocators.h"
#include "core/gc/gc.h"

void gc_inner(const struct spec *spec, struct spec *inner)
{
	spec_preset(inner, spec->value[0] ? &freelist_allocator : &segfit_allocator);
	inner->value[SPEC_ALIGN] = GC_GRANULE;
}

gc_ref gc_take(struct gc *gc, u64 *size)
{
	struct heap *inner = gc->heap->inner;
	struct block block;

	if (heap_alloc(inner, &(struct alloc_request){ *size, GC_GRANULE }, &block) != ALLOCLAB_OK)
		return GC_NIL;
	*size = block.size;
	return gc_ref_at(block.offset);
}

void gc_release(struct gc *gc, gc_ref ref)
{
	const struct gc_object *object = object_at(gc, ref);
	struct gc_tally kept = gc->mutator.held;
	struct heap *inner = gc->heap->inner;
	u64 granted = 0;

	/* The header is read first, since the allocator keeps its links in free blocks. */
	kept.objects--;
	kept.requested -= gc_payload(object->refs, object->bytes);
	gc_event(gc, RECLAIM, .offset = gc_offset(ref),
		 .size = heap_extent(inner, gc_offset(ref)).size);
	bitset_remove(&gc->starts, ref);
	heap_free(inner, gc_offset(ref), &granted);
	kept.granted -= granted;
	gc_keep_only(gc, kept);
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
		if (bitset_has(&gc->marks, ref)) {
			bitset_remove(&gc->marks, ref);
			gc_show_colour(gc, ref, GC_WHITE);
		} else {
			gc_release(gc, ref);
		}
	}
	return true;
}
