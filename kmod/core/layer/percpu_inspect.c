// SPDX-License-Identifier: GPL-2.0
/*
 * Looking through the per-CPU caches, so that a cached block never shows as live. Other CPUs may
 * be on their fast paths meanwhile, so this reads their counters and the tags, never their lists.
 */
#include "core/layer/percpu.h"

#define INNER_FLAG 57

void percpu_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	heap->inner->ops->extent(heap->inner, offset, extent);
	if (extent->kind == ALLOCLAB_EXTENT_LIVE && !percpu_tag_at(percpu_of(heap), extent->offset))
		extent->kind = ALLOCLAB_EXTENT_CACHED;
}

/* A cached block is free, but only to a request of its own size. */
void percpu_gaps(struct heap *heap, struct gaps *gaps)
{
	struct percpu *layer = percpu_of(heap);
	const struct percpu_cache *cache;
	unsigned long next = 0;

	heap_gaps(heap->inner, gaps);
	while ((cache = env_local_next(&layer->local, &next))) {
		for (u32 tag = 1; layer->size[tag]; tag++) {
			u64 depth = percpu_depth(cache, tag);

			gaps->cached_or_dead += depth * layer->size[tag];
			if (depth)
				gaps->largest = max(gaps->largest, layer->size[tag]);
		}
	}
}

u64 percpu_needs(struct heap *heap, u64 size)
{
	struct percpu *layer = percpu_of(heap);
	u64 tag;

	return heap_needs(heap->inner, percpu_tag(layer, size, &tag) ? layer->size[tag] : size);
}

/* The cursor is an offset. */
static bool next_cached(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct alloclab_extent extent;

	if (*cursor >= heap->size)
		return false;
	extent = heap_extent(heap, *cursor);
	*cursor = extent.offset + extent.size;
	extent.group_kind = ALLOCLAB_GROUP_CACHE;
	extent.group = 0;
	if (extent.kind == ALLOCLAB_EXTENT_CACHED)
		record->extent = extent;
	return true;
}

bool percpu_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	return heap_walk_then_inner(heap, next_cached, ALLOCLAB_WALK_FREELIST, INNER_FLAG, cursor,
				    record);
}

/* Is there a client's block, or a part of one, in these bytes? */
static bool is_in_use(struct heap *heap, u64 offset, u64 size)
{
	struct percpu *layer = percpu_of(heap);
	struct alloclab_extent extent = heap_extent(heap, offset);

	if (extent.size >= size)
		return extent.kind == ALLOCLAB_EXTENT_LIVE;
	for (u64 end = offset + size; offset < end; offset += 1ULL << layer->shift) {
		if (percpu_tag_at(layer, offset))
			return true;
		heap_work(heap, 1);
	}
	return false;
}

bool percpu_next_bits(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct alloclab_bits *bits = &record->bits;

	if (!heap_walk(heap->inner, ALLOCLAB_WALK_BITMAP, cursor, record))
		return false;
	for (u32 i = 0; i < bits->count; i++)
		if (bits->bits >> i & 1 &&
		    !is_in_use(heap, bits->offset + i * bits->unit, bits->unit))
			bits->bits &= ~(1ULL << i);
	return true;
}

bool percpu_next_group(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct percpu *layer = percpu_of(heap);
	struct alloclab_group *group = &record->group;
	const struct percpu_cache *cache;
	unsigned long next = 0;
	u64 tag;

	if (!heap_walk(heap->inner, ALLOCLAB_WALK_GROUPS, cursor, record))
		return false;
	if (group->group_kind != ALLOCLAB_GROUP_CLASS ||
	    !percpu_tag(layer, group->block_size, &tag) || layer->size[tag] != group->block_size)
		return true;
	while ((cache = env_local_next(&layer->local, &next))) {
		u64 cached = min(percpu_depth(cache, tag), group->live_blocks);

		group->live_blocks -= cached;
		group->free_blocks += cached;
	}
	return true;
}

static void add_hits(const struct percpu *layer, const struct percpu_cache *cache,
		     struct alloclab_stats *stats)
{
	u64 moves = data_race(READ_ONCE(cache->moves));

	for (u32 tag = 1; layer->size[tag]; tag++) {
		u64 depth = percpu_depth(cache, tag),
		    allocs = data_race(READ_ONCE(cache->allocs[tag]));
		u64 handed_out = cache->refilled[tag] - depth;

		stats->allocs += allocs;
		stats->frees += allocs - handed_out;
		stats->live_blocks += handed_out;
		stats->now.granted_bytes += handed_out * layer->size[tag];
		stats->cached_bytes += depth * layer->size[tag];
	}
	stats->allocs -= moves;
	stats->frees -= moves;
	stats->reallocs += data_race(READ_ONCE(cache->reallocs));
	stats->words_copied += data_race(READ_ONCE(cache->words_copied));
}

void percpu_stats(struct heap *heap, struct alloclab_stats *stats)
{
	struct percpu *layer = percpu_of(heap);
	const struct percpu_cache *cache;
	unsigned long next = 0;

	while ((cache = env_local_next(&layer->local, &next)))
		add_hits(layer, cache, stats);
}
