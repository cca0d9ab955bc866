// SPDX-License-Identifier: GPL-2.0
/*
 * Per-CPU caches: the slow path, which runs under the arena's lock. percpu.h explains the idea.
 *
 * An empty bin is refilled with a batch of blocks, and a full one is widened or drained of a batch.
 * Neighbouring blocks travel as one run, so a batch costs little more than one request.
 *
 * The byte limit is kept without counting bytes on the fast path: each bin has a capacity, and the
 * capacities add up to at most the limit. Busy bins come to hold most of it. When there is no more
 * to give out, the capacity that bins are not using is taken back.
 *
 * A long drain lets other tasks run. So the slow path closes the cache that it works on, and until
 * it is done, fast paths on that CPU miss and wait for the lock.
 *
 * Invariant: each live block of the heap beneath has a tag or is in exactly one bin.
 */
#include "core/layer/percpu.h"

#define MAX_LIMIT (32ULL << 20)

#define BATCH_BLOCKS	  64
#define LEAST_BATCH_BYTES (64ULL << 10)
#define FIRST_BATCH_BYTES (512ULL << 10)

struct percpu percpu_off;

/*
 * Small blocks come many at a time, so that each CPU's words fill whole pages. Otherwise a
 * processor that prefetches past the end of its own batch takes cache lines from another.
 *
 * A refill is cached before it is wanted. So a large arena alone does not make it large: the bin
 * must have earned its capacity, by frees.
 */
static u64 batch_of(const struct percpu *layer, const struct percpu_cache *cache, u32 tag)
{
	u64 size = layer->size[tag], bytes = max(BATCH_BLOCKS * size, LEAST_BATCH_BYTES);
	u64 earned = max(cache->capacity[tag] * size / 16, FIRST_BATCH_BYTES);

	return max_t(u64, min(bytes, min(earned, layer->limit / 16)) / size, 1);
}

/* ---- Draining ---- */

/* Takes a bin's first block if it is at `granule`. */
static bool unlink_if(struct heap *heap, struct percpu_cache *cache, u32 tag, u64 granule)
{
	if (!cache->first[tag] || cache->first[tag] != granule + PERCPU_LINK)
		return false;
	heap_work(heap, 1);
	cache->first[tag] = READ_ONCE(*percpu_word(percpu_of(heap), granule));
	return true;
}

/* Gives the first `count` blocks of a bin back, joining neighbours that were freed in a row. */
static void drain(struct heap *heap, struct percpu_cache *cache, u32 tag, u64 count)
{
	struct percpu *layer = percpu_of(heap);
	u64 size = layer->size[tag], step = size >> layer->shift;

	cache->vacant[tag] += count;
	cache->refilled[tag] -= count;
	for (u64 run; count; count -= run) {
		u64 low = cache->first[tag] - PERCPU_LINK;

		for (run = 0; run < count && unlink_if(heap, cache, tag, low + run * step);)
			run++;
		for (; run < count && unlink_if(heap, cache, tag, low - step); run++)
			low -= step;
		arena_event(heap->arena, DRAIN, .offset = low << layer->shift, .size = run * size,
			    .other = size);
		heap->inner->ops->free_run(heap->inner, size, run, low << layer->shift);
	}
}

static u64 cached_bytes(const struct percpu *layer, const struct percpu_cache *cache)
{
	u64 bytes = 0;

	for (u32 tag = 1; layer->size[tag]; tag++)
		bytes += percpu_depth(cache, tag) * layer->size[tag];
	return bytes;
}

static void drain_cache(struct heap *heap, struct percpu_cache *cache)
{
	for (u32 tag = 1; percpu_of(heap)->size[tag]; tag++)
		drain(heap, cache, tag, percpu_depth(cache, tag));
}

/* ---- Capacity ---- */

/* Frees at least half of the limit: takes back unused capacity, and halves the bins if need be. */
static void scavenge(struct heap *heap, struct percpu_cache *cache)
{
	struct percpu *layer = percpu_of(heap);
	bool halve = cached_bytes(layer, cache) > layer->limit / 2;

	for (u32 tag = 1; layer->size[tag]; tag++) {
		if (halve)
			drain(heap, cache, tag, (percpu_depth(cache, tag) + 1) / 2);
		cache->capacity[tag] = percpu_depth(cache, tag);
		cache->vacant[tag] = 0;
	}
	cache->capacity_bytes = cached_bytes(layer, cache);
}

static bool can_widen(const struct percpu *layer, const struct percpu_cache *cache, u32 tag)
{
	return (cache->capacity[tag] + 1ULL) * layer->size[tag] <= layer->limit;
}

/* Gives a bin more capacity. */
static void widen(struct heap *heap, struct percpu_cache *cache, u32 tag)
{
	struct percpu *layer = percpu_of(heap);
	u64 size = layer->size[tag], capacity = cache->capacity[tag], more;

	more = min(batch_of(layer, cache, tag) + capacity / 4, layer->limit / size - capacity);
	if (layer->limit - cache->capacity_bytes < size)
		scavenge(heap, cache);
	more = min(more, (layer->limit - cache->capacity_bytes) / size);
	cache->capacity[tag] += more;
	cache->vacant[tag] += more;
	cache->capacity_bytes += more * size;
}

/* ---- Refilling ---- */

/* Fills an empty bin. One block is about to leave it again, so that one needs no capacity. */
static void refill(struct heap *heap, struct percpu_cache *cache, u32 tag,
		   const struct alloc_request *request)
{
	struct percpu *layer = percpu_of(heap);
	u64 size = layer->size[tag], step = size >> layer->shift,
	    wanted = batch_of(layer, cache, tag);
	struct alloc_request each = *request;
	u32 *last = &cache->first[tag];
	u64 offset, count;

	each.size = size;
	if (cache->capacity[tag] < wanted - 1 && can_widen(layer, cache, tag))
		widen(heap, cache, tag);
	for (wanted = min(wanted, cache->capacity[tag] + 1ULL); wanted; wanted -= count) {
		count = heap->inner->ops->alloc_run(heap->inner, &each, wanted, &offset);
		if (!count)
			break;
		count_reach(heap, offset + count * size);
		arena_event(heap->arena, REFILL, .offset = offset, .size = count * size,
			    .other = size);
		cache->vacant[tag] -= count;
		cache->refilled[tag] += count;
		for (u64 granule = offset >> layer->shift, left = count; left--; granule += step) {
			WRITE_ONCE(*last, granule + PERCPU_LINK);
			last = percpu_word(layer, granule);
		}
	}
	WRITE_ONCE(*last, 0);
}

/* ---- Requests. The arena counts these itself, so they count as refills, not as hits. ---- */

static enum alloclab_status take_from(struct heap *heap, struct percpu_cache *cache, u64 tag,
				      const struct alloc_request *request, struct block *block)
{
	struct percpu *layer = percpu_of(heap);

	for (int tries = 0; tries < 2 && !cache->first[tag]; tries++) {
		if (tries) /* the memory may be in this cache's other bins */
			drain_cache(heap, cache);
		refill(heap, cache, tag, request);
	}
	if (!percpu_pop(layer, cache, tag, &block->offset))
		return ALLOCLAB_NO_MEMORY;
	cache->allocs[tag]--;
	cache->refilled[tag]--;
	block->size = layer->size[tag];
	return ALLOCLAB_OK;
}

static enum alloclab_status percpu_alloc(struct heap *heap, const struct alloc_request *request,
					 struct block *block)
{
	struct percpu *layer = percpu_of(heap);
	struct percpu_cache *cache = env_local_own(&layer->local);
	enum alloclab_status status = ALLOCLAB_NO_MEMORY;
	u64 tag;

	if (cache && percpu_tag(layer, ALIGN(request->size, request->align), &tag))
		status = take_from(heap, cache, tag, request, block);
	env_local_open(cache);
	return status;
}

static bool make_vacancy(struct heap *heap, struct percpu_cache *cache, u32 tag)
{
	if (!cache->vacant[tag] && can_widen(percpu_of(heap), cache, tag))
		widen(heap, cache, tag);
	if (!cache->vacant[tag])
		drain(heap, cache, tag,
		      min_t(u64, cache->capacity[tag], batch_of(percpu_of(heap), cache, tag)));
	return cache->vacant[tag] != 0;
}

static enum alloclab_status give_to(struct heap *heap, struct percpu_cache *cache, u64 offset,
				    u64 *size)
{
	struct percpu *layer = percpu_of(heap);
	u64 tag = percpu_tag_at(layer, offset), granule = offset >> layer->shift;

	if (!tag)
		return ALLOCLAB_INVALID_FREE;
	if (cache && make_vacancy(heap, cache, tag)) {
		if (!percpu_push(layer, cache, granule, &tag))
			return ALLOCLAB_INVALID_FREE;
		cache->refilled[tag]++;
	} else {
		if (!percpu_claim(percpu_word(layer, granule), tag, 0,
				  env_local_is_shared(&layer->local)))
			return ALLOCLAB_INVALID_FREE;
		heap->inner->ops->free_run(heap->inner, layer->size[tag], 1, offset);
	}
	*size = layer->size[tag];
	return ALLOCLAB_OK;
}

static enum alloclab_status percpu_free(struct heap *heap, u64 offset, u64 *size)
{
	struct percpu_cache *cache = env_local_own(&percpu_of(heap)->local);
	enum alloclab_status status = give_to(heap, cache, offset, size);

	env_local_open(cache);
	return status;
}

static bool percpu_resize(struct heap *heap, struct block *block, u64 size)
{
	struct percpu *layer = percpu_of(heap);
	u64 tag;

	return percpu_tag(layer, size, &tag) && layer->size[tag] == block->size;
}

/* ---- Other CPUs ---- */

static void flush(void *cache, void *arg)
{
	struct heap *heap = arg;

	lock_briefly(&heap->arena->lock);
	env_local_close(&percpu_of(heap)->local, cache);
	drain_cache(heap, cache);
	env_local_open(cache);
	unlock_briefly(&heap->arena->lock);
}

static bool holds_blocks(void *copy)
{
	struct percpu_cache *cache = copy;

	for (u32 tag = 1; tag < PERCPU_TAGS; tag++)
		if (READ_ONCE(cache->first[tag]))
			return true;
	return false;
}

static void percpu_drain(struct heap *heap, int cpu)
{
	if (cpu == ALL_CPUS)
		env_local_flush_all(&percpu_of(heap)->local, holds_blocks);
	else
		env_local_flush_offline(&percpu_of(heap)->local, cpu);
}

/* ---- Setting up ---- */

static u64 limit_of(const struct spec *spec, u64 size)
{
	u64 asked = spec->value[SPEC_CACHE];

	return asked == SETTING_UNSET ? min(size / 8, MAX_LIMIT) : min(asked, size);
}

/* The smallest size that the layer grants, above `size`. */
static u64 next_size(const struct spec *spec, u64 size)
{
	size = ALIGN(size + 1, spec->value[SPEC_ALIGN]);
	return spec->allocator->granted(spec,
					size > PERCPU_SMALL ? roundup_pow_of_two(size) : size);
}

/* A link must fit in a word. */
static u64 percpu_max_size(const struct spec *spec)
{
	return next_size(spec, 0) << 31;
}

static u64 percpu_state_bytes(const struct spec *spec, u64 size)
{
	return PERCPU_WORDS_AT + size / next_size(spec, 0) * sizeof(u32);
}

/* One CPU's share, so that a footprint is the same on every machine. */
static u64 percpu_extra_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct percpu_cache);
}

static void assign_tags(struct percpu *layer, const struct spec *spec, u64 arena_size)
{
	u32 tag = 0, small = 0, large = 0;

	for (u64 size = next_size(spec, 0); size <= arena_size; size = next_size(spec, size)) {
		layer->size[++tag] = size;
		layer->most_small = min_t(u64, size, PERCPU_SMALL);
		layer->most_large = size;
		while (16ULL * small < layer->most_small)
			layer->small_tag[small++] = tag;
		while (2ULL << large <= size)
			layer->large_tag[large++] = tag;
	}
}

static int percpu_setup(struct heap *heap)
{
	struct percpu *layer = percpu_of(heap);

	layer->shift = ilog2(next_size(&heap->spec, 0));
	layer->granules = heap->size >> layer->shift;
	layer->limit = limit_of(&heap->spec, heap->size);
	assign_tags(layer, &heap->spec, heap->size);
	/* A ledger or a log must see each request, so then all of them take the lock. */
	if (!arena_has_ledger(heap->arena) && !heap->arena->log)
		heap->arena->fast = layer;
	layer->local.flush = flush;
	layer->local.arg = heap;
	return env_local_create(&layer->local, sizeof(struct percpu_cache),
				heap->arena->lock.shared);
}

static void percpu_teardown(struct heap *heap)
{
	env_local_destroy(&percpu_of(heap)->local);
}

static void percpu_inner(const struct spec *spec, struct spec *inner)
{
	*inner = *spec;
	inner->value[SPEC_PERCPU] = 0;
}

const struct allocator percpu_layer = {
	.name = "percpu",
	.inner = percpu_inner,
	.max_size = percpu_max_size,
	.state_bytes = percpu_state_bytes,
	.extra_bytes = percpu_extra_bytes,
	.setup = percpu_setup,
	.teardown = percpu_teardown,
	.alloc = percpu_alloc,
	.free = percpu_free,
	.resize = percpu_resize,
	.run_hits = percpu_run_hits,
	.drain = percpu_drain,
	.stop = percpu_stop,
	.resume = percpu_resume,
	.extent = percpu_extent,
	.gaps = percpu_gaps,
	.needs = percpu_needs,
	.walk[ALLOCLAB_WALK_FREELIST] = percpu_next_free,
	.walk[ALLOCLAB_WALK_BITMAP] = percpu_next_bits,
	.walk[ALLOCLAB_WALK_GROUPS] = percpu_next_group,
	.stats = percpu_stats,
	.check = percpu_check,
};
