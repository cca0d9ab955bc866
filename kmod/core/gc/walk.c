// SPDX-License-Identifier: GPL-2.0
/* Showing a collector's heap: its extents, free blocks, bitmap and edges. Any cursor is safe. */
#include "core/gc/gc.h"

/* The last object that starts at or below `offset`, or nil. */
static gc_ref object_below(struct gc *gc, u64 offset)
{
	u64 ref;

	gc_update_starts(gc);
	ref = bitset_prev(&gc->starts, gc_ref_at(offset));
	return ref == BITSET_NONE ? GC_NIL : ref;
}

static u64 end_of(const struct gc *gc, gc_ref ref)
{
	return ref ? gc_offset(ref) + size_at(gc, ref) : 0;
}

/* The space that holds `offset` and no object: part of the bump region, or else a reserve. */
static void describe_gap(struct gc *gc, u64 offset, gc_ref below, struct alloclab_extent *extent)
{
	const u64 cuts[] = { gc->boundary, gc->mutator.top, gc->mutator.limit };
	gc_ref above = gc_next(&gc->starts, below);
	u64 start = end_of(gc, below);
	u64 end = above ? gc_offset(above) : gc->heap->size;
	bool is_free = offset >= gc->mutator.top && offset < gc->mutator.limit;

	for (size_t i = 0; i < ARRAY_SIZE(cuts); i++) {
		if (cuts[i] <= offset)
			start = max(start, cuts[i]);
		else
			end = min(end, cuts[i]);
	}
	extent->kind = is_free ? ALLOCLAB_EXTENT_FREE : ALLOCLAB_EXTENT_UNUSABLE;
	extent->offset = start;
	extent->size = end - start;
}

static void extent_in_space(struct gc *gc, u64 offset, struct alloclab_extent *extent)
{
	gc_ref ref = object_below(gc, offset);

	if (offset < end_of(gc, ref)) {
		extent->kind = ALLOCLAB_EXTENT_LIVE;
		extent->offset = gc_offset(ref);
		extent->size = size_at(gc, ref);
	} else {
		describe_gap(gc, offset, ref, extent);
	}
	extent->group_kind = ALLOCLAB_GROUP_SPACE;
	extent->group = offset >= gc->boundary;
}

void gc_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct gc *gc = gc_of(heap);

	if (heap->inner)
		*extent = heap_extent(heap->inner, offset);
	else
		extent_in_space(gc, offset, extent);

	if (extent->kind == ALLOCLAB_EXTENT_LIVE) {
		gc_ref ref = gc_ref_at(extent->offset);
		const struct gc_object *object = object_at(gc, ref);

		extent->requested = object->bytes;
		extent->refs = object->refs;
		extent->count = object->word;
		extent->colour = gc_colour(gc, ref);
	}
}

void gc_gaps(struct heap *heap, struct gaps *gaps)
{
	struct gc *gc = gc_of(heap);

	if (heap->inner)
		heap_gaps(heap->inner, gaps);
	else
		*gaps = (struct gaps){ .top = end_of(gc, object_below(gc, heap->size - 1)) };
}

bool gc_walk_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	const struct gc_mutator *mutator = &gc_of(heap)->mutator;

	if (heap->inner)
		return heap_walk(heap->inner, ALLOCLAB_WALK_FREELIST, cursor, record);
	if (*cursor || mutator->top == mutator->limit)
		return false;
	*cursor = 1;
	gc_extent(heap, mutator->top, &record->extent);
	return true;
}

/* One bit for each granule, set where an object lies. The cursor counts granules. */
bool gc_walk_bitmap(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct gc *gc = gc_of(heap);
	struct alloclab_bits *bits = &record->bits;
	u64 granules = heap->size / GC_GRANULE, boundary = gc->boundary / GC_GRANULE;
	u64 first = *cursor, end;

	if (first >= granules)
		return false;
	end = min(first + 64, first < boundary ? boundary : granules);
	for (u64 at = first, next; at < end; at = next) {
		struct alloclab_extent extent = heap_extent(heap, at * GC_GRANULE);

		next = min(max((extent.offset + extent.size) / GC_GRANULE, at + 1), end);
		if (extent.kind == ALLOCLAB_EXTENT_LIVE)
			bits->bits |= bitmap_word_mask(at - first, next - first);
	}
	bits->offset = first * GC_GRANULE;
	bits->unit = GC_GRANULE;
	bits->count = end - first;
	bits->group_kind = ALLOCLAB_GROUP_SPACE;
	bits->group = first >= boundary;
	*cursor = end;
	return true;
}

/*
 * The cursor is a root's number, or ALLOCLAB_MAX_ROOTS plus a slot's number in the whole arena. The
 * next edge may be far away, so this walk alone runs with the lock held at length.
 */
static u64 first_cursor(const struct gc *gc, gc_ref holder)
{
	return holder ? ALLOCLAB_MAX_ROOTS + gc_slot_number(gc, object_at(gc, holder)->slot) : 0;
}

static bool next_edge_of(struct gc *gc, gc_ref holder, u64 *cursor, struct alloclab_edge *edge)
{
	struct gc_edges edges = gc_edges(gc, holder);
	u64 first = first_cursor(gc, holder);

	gc_work(gc, 1);
	if (holder && gc_is_unswept_garbage(gc, holder))
		return false;
	for (u64 i = max(*cursor, first) - first; i < edges.count; i++) {
		gc_work(gc, 1);
		if (edges.edge[i]) {
			*edge = (struct alloclab_edge){ .from = offset_or_none(holder),
							.slot = i,
							.to = gc_offset(edges.edge[i]) };
			*cursor = first + i + 1;
			return true;
		}
	}
	return false;
}

bool gc_walk_edges(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct gc *gc = gc_of(heap);
	gc_ref holder = GC_NIL;

	gc_update_starts(gc);
	if (*cursor >= ALLOCLAB_MAX_ROOTS) {
		u64 slot = *cursor - ALLOCLAB_MAX_ROOTS;

		if (slot >= heap->size / sizeof(gc_ref))
			return false;
		holder = object_below(gc, slot * sizeof(gc_ref));
	}
	do {
		if (next_edge_of(gc, holder, cursor, &record->edge))
			return true;
	} while ((holder = gc_next(&gc->starts, holder)));
	return false;
}
