/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast path, for the kernel's API, for batches and for the library alike: a request tries this
 * CPU's cache, with no lock, and goes to arena_request() only if it misses. While anyone watches
 * events every request misses, so that no event is lost.
 *
 * This is the one place that is tuned to the instruction, and so the one with forced inlines.
 */
#ifndef ALLOCLAB_FAST_H
#define ALLOCLAB_FAST_H

#include "core/layer/percpu.h"
#include "core/pointers.h"

/* On success the caller has *cache to itself until env_local_leave(). */
static __always_inline bool fast_enter(struct percpu *layer, void **cache)
{
	return !env_watched(NULL) && env_local_enter(&layer->local, cache);
}

/* These two say whether they hit. */
static __always_inline bool fast_try_alloc(struct percpu *layer, u64 size, struct block *block)
{
	void *cache;
	bool hit;
	u64 tag;

	if (!percpu_tag(layer, size, &tag) || !fast_enter(layer, &cache))
		return false;
	hit = percpu_pop(layer, cache, tag, &block->offset);
	env_local_leave();
	block->size = layer->size[tag];
	return likely(hit);
}

static __always_inline bool fast_try_free(struct percpu *layer, struct block *block)
{
	u64 granule, tag;
	void *cache;
	bool hit;

	if (!percpu_granule(layer, block->offset, &granule) || !fast_enter(layer, &cache))
		return false;
	hit = percpu_push(layer, cache, granule, &tag);
	env_local_leave();
	if (likely(hit))
		block->size = layer->size[tag];
	return likely(hit);
}

/* Tells the compiler so, which spares a hit the caller's test for failure. */
static __always_inline void *never_null(void *block)
{
	if (!block)
		__builtin_unreachable();
	return block;
}

static __always_inline void *fast_alloc(struct arena *arena, u64 size)
{
	struct block block;

	if (fast_try_alloc(arena->fast, size, &block))
		return never_null(arena->memory + block.offset);
	return arena_alloc(arena, size);
}

static __always_inline int fast_free(struct arena *arena, void *pointer)
{
	struct block block = { (unsigned long)pointer - (unsigned long)arena->memory };

	return fast_try_free(arena->fast, &block) ? ALLOCLAB_OK : arena_free(arena, pointer);
}

static __always_inline void *fast_realloc(struct arena *arena, void *pointer, u64 size)
{
	u64 offset = (unsigned long)pointer - (unsigned long)arena->memory;
	struct percpu *layer = arena->fast;
	void *cache;

	if (layer->granules && fast_enter(layer, &cache)) {
		bool hit = percpu_swap(layer, cache, arena->memory, &offset, size);

		env_local_leave();
		if (likely(hit))
			return arena->memory + offset;
	}
	return arena_realloc(arena, pointer, size);
}

#endif
