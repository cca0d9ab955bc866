/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests that try this CPU's cache first, with no lock, and otherwise take the ordinary way.
 * While anyone watches events they always take the ordinary way, so no event is missed.
 */
#ifndef ALLOCLAB_FAST_H
#define ALLOCLAB_FAST_H

#include "core/arena.h"
#include "core/layer/percpu.h"

/* On success the caller has *cache to itself until env_local_leave(). */
static __always_inline bool fast_enter(struct percpu *layer, void **cache)
{
	return !env_watched(NULL) && env_local_enter(&layer->local, cache);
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
	struct percpu *layer = arena->fast;
	u64 tag, offset;
	void *cache;

	if (percpu_tag(layer, size, &tag) && fast_enter(layer, &cache)) {
		bool hit = percpu_pop(layer, cache, tag, &offset);

		env_local_leave();
		if (likely(hit))
			return never_null(arena->memory + offset);
	}
	return arena_alloc(arena, size);
}

static __always_inline enum alloclab_status fast_free(struct arena *arena, void *block)
{
	u64 offset = (unsigned long)block - (unsigned long)arena->memory, granule, tag;
	struct percpu *layer = arena->fast;
	void *cache;

	if (percpu_granule(layer, offset, &granule) && fast_enter(layer, &cache)) {
		bool hit = percpu_push(layer, cache, granule, &tag,
				       env_shared(arena->books.lock.shared));

		env_local_leave();
		if (likely(hit))
			return ALLOCLAB_OK;
	}
	return arena_free(arena, block);
}

static __always_inline void *fast_realloc(struct arena *arena, void *block, u64 size)
{
	u64 offset = (unsigned long)block - (unsigned long)arena->memory;
	struct percpu *layer = arena->fast;
	void *cache;

	if (layer->granules && fast_enter(layer, &cache)) {
		bool hit = percpu_swap(layer, cache, arena->memory, &offset, size,
				       env_shared(arena->books.lock.shared));

		env_local_leave();
		if (likely(hit))
			return arena->memory + offset;
	}
	return arena_realloc(arena, block, size);
}

#endif
