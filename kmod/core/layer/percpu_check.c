// SPDX-License-Identifier: GPL-2.0
/* The per-CPU layer's invariants. */
#include "core/layer/percpu.h"
#include "base/random.h"

/* ---- What holds even while other CPUs are on their fast paths ---- */

static const char *check_capacity(const struct percpu *layer, const struct percpu_cache *cache)
{
	u64 bytes = 0;

	for (u32 tag = 0; tag < PERCPU_LINK; tag++) {
		u64 capacity = tag < PERCPU_TAGS && layer->size[tag] ? cache->capacity[tag] : 0;

		if (data_race(READ_ONCE(cache->vacant[tag])) > capacity)
			return "percpu: a bin has more vacancies than capacity";
		bytes += capacity ? capacity * layer->size[tag] : 0;
	}
	if (bytes != cache->capacity_bytes)
		return "percpu: a cache's capacity is not the sum of its bins'";
	return bytes > layer->limit ? "percpu: a cache has more capacity than its limit" : NULL;
}

/* Is there a live block of the heap beneath at `offset`, of the size that `tag` stands for? */
static bool is_block(struct heap *heap, u64 offset, u32 tag)
{
	struct alloclab_extent block = heap_extent(heap->inner, offset);

	return tag < PERCPU_TAGS && block.kind == ALLOCLAB_EXTENT_LIVE && block.offset == offset &&
	       block.size == percpu_of(heap)->size[tag];
}

static const char *check_tags(struct heap *heap)
{
	struct percpu *layer = percpu_of(heap);
	const struct percpu_cache *cache;
	unsigned long next = 0;

	while ((cache = env_local_next(&layer->local, &next))) {
		const char *broken = check_capacity(layer, cache);

		if (broken)
			return broken;
	}
	for (u64 offset = 0; (offset = next_reached(heap, offset)) < heap->size;
	     offset += 1ULL << layer->shift) {
		u32 tag = percpu_tag_at(layer, offset);

		if (tag && !is_block(heap, offset, tag))
			return "percpu: a tag marks what is not a live block of its size";
		heap_work(heap, 1);
	}
	return NULL;
}

/* ---- The bins ---- */

/* A set of blocks. */
struct cached {
	u64 count;
	u64 fingerprints;
};

static void add_block(struct cached *set, u64 offset)
{
	set->count++;
	set->fingerprints += fingerprint(offset);
}

static const char *check_bin(struct heap *heap, const struct percpu_cache *cache, u32 tag,
			     struct cached *in_bins)
{
	struct percpu *layer = percpu_of(heap);
	u64 link = cache->first[tag], depth = percpu_depth(cache, tag);

	for (; link && depth; depth--) {
		u64 granule = link - PERCPU_LINK, offset = granule << layer->shift;

		if (granule >= layer->granules || !is_block(heap, offset, tag) ||
		    percpu_tag_at(layer, offset))
			return "percpu: a bin holds what is not a free block of its size";
		add_block(in_bins, offset);
		link = READ_ONCE(*percpu_word(layer, granule));
		cond_resched();
	}
	return link || depth ? "percpu: a bin's length differs from its count" : NULL;
}

static struct cached find_untagged(struct heap *heap)
{
	struct cached untagged = { 0 };

	for (u64 offset = 0; offset < heap->size; cond_resched()) {
		struct alloclab_extent block = heap_extent(heap->inner, offset);

		if (block.kind == ALLOCLAB_EXTENT_LIVE && !percpu_tag_at(percpu_of(heap), offset))
			add_block(&untagged, offset);
		offset += block.size;
	}
	return untagged;
}

static const char *check_bins(struct heap *heap)
{
	struct cached untagged = find_untagged(heap), in_bins = { 0 };
	const struct percpu_cache *cache;
	const char *broken = NULL;
	unsigned long next = 0;

	while ((cache = env_local_next(&percpu_of(heap)->local, &next)))
		for (u32 tag = 0; tag < PERCPU_TAGS && !broken; tag++)
			broken = check_bin(heap, cache, tag, &in_bins);
	if (!broken && in_bins.count < untagged.count)
		return "percpu: a block is lost: it has no tag, and is in no bin";
	if (!broken && in_bins.fingerprints != untagged.fingerprints)
		return "percpu: a block is in two bins";
	return broken;
}

bool percpu_stop(struct heap *heap)
{
	struct percpu *layer = percpu_of(heap);

	layer->racing = !env_local_stop(&layer->local);
	return !layer->racing;
}

void percpu_resume(struct heap *heap)
{
	env_local_resume(&percpu_of(heap)->local);
}

const char *percpu_check(struct heap *heap)
{
	const char *broken = check_tags(heap);

	return broken || percpu_of(heap)->racing ? broken : check_bins(heap);
}
