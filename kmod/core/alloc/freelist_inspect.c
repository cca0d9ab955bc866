// SPDX-License-Identifier: GPL-2.0
/* Looking at a free-list heap: its extents, its figures, its list and its invariants. */
#include "core/alloc/freelist.h"

void freelist_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct freelist *list = freelist_of(heap);
	u64 header = header_bytes(list);

	block_map_extent(heap, &list->map, offset, extent);
	if (extent->kind != ALLOCLAB_EXTENT_LIVE)
		return;
	if (offset < extent->offset + header) {
		extent->kind = ALLOCLAB_EXTENT_METADATA;
		extent->size = header;
	} else {
		extent->offset += header;
		extent->size -= header;
	}
}

void freelist_gaps(struct heap *heap, struct gaps *gaps)
{
	struct freelist *list = freelist_of(heap);
	u64 top = block_map_top(&list->map), bottom = 0;
	u32 shift = list->map.shift;

	if (heap->spec.value[FREELIST_SPLIT] == SPLIT_HIGH && top)
		bottom = bitset_next(&list->map.live, 0);
	gaps->top = top << shift;
	gaps->slack = bottom << shift;
	gaps->free_bytes = (top - bottom - list->map.used) << shift;
	gaps->largest = address_index_largest(heap, &list->index, bottom, top) << shift;
}

/* With split=high the arena fills from its end down. */
u64 freelist_reach(struct heap *heap)
{
	struct freelist *list = freelist_of(heap);
	u64 highest = heap->arena->stats.highest_byte;

	if (heap->spec.value[FREELIST_SPLIT] == SPLIT_LOW || !highest)
		return highest;
	return highest - ((u64)list->lowest_used << list->map.shift);
}

void freelist_stats(struct heap *heap, struct alloclab_stats *stats)
{
	struct freelist *list = freelist_of(heap);

	stats->metadata_bytes +=
		address_index_hint_bytes(&list->index, heap_reach(heap) >> list->map.shift);
}

u64 freelist_needs(struct heap *heap, u64 size)
{
	return size + header_bytes(freelist_of(heap));
}

/* The cursor links to the last hole shown. If that has gone, only a list by address can go on. */
bool freelist_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct freelist *list = freelist_of(heap);
	struct span hole = hole_at(&list->map, *cursor - 1);

	if (heap->spec.value[FREELIST_ORDER] == ORDER_ADDR)
		hole = lowest_hole_from(list, *cursor);
	else if (hole.size || !*cursor)
		hole = next_hole(list, hole);
	if (!hole.size)
		return false;
	describe_span(&record->extent, hole, list->map.shift, ALLOCLAB_EXTENT_FREE);
	*cursor = link_to(hole);
	return true;
}

static bool list_is_whole(struct freelist *list)
{
	u64 holes = count_holes(list), listed = 0, searched = 0;
	struct span hole = NO_SPAN;

	while (!list->corrupt &&
	       (hole = list->order->next(list, hole, &any_hole, &searched)).size) {
		if (++listed > holes || listed != searched)
			return false;
		cond_resched();
	}
	return !list->corrupt && listed == holes &&
	       (!list->order->check_hints || list->order->check_hints(list));
}

const char *freelist_check(struct heap *heap)
{
	struct freelist *list = freelist_of(heap);
	const char *broken = block_map_check(&list->map, heap->spec.value[FREELIST_COALESCE]);

	if (broken)
		return broken;
	if (!address_index_check(&list->index, block_map_count_holes(&list->map), list->header))
		return "the index by address disagrees with the holes";
	if (list->rover && !is_hole(&list->map, list->rover - 1))
		return "next fit would resume where no hole is";
	return list_is_whole(list) ? NULL : "a link of the free list was overwritten";
}
