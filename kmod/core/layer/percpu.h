/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Per-CPU caches: the fast path.
 *
 * Each CPU keeps a stack of free blocks, a bin, for each granted size. To the heap beneath they are
 * all live. What tells a client's block from a cached one is a byte for each granule of the arena:
 *
 *   tags    [ 0 | 2 | 0 | 0 | 0 | 1 | 0 | ... ]   a client's block starts here, and has this size
 *   CPU 0   bin 1: 6 0      bin 2: 3              granules, the next to be handed out last
 *
 * An allocation pops a granule and sets its tag. A free swaps the tag for 0 and pushes. That one
 * swap finds the size, and refuses a double, interior or foreign free, and the loser of a race.
 * The tag is the only shared memory written, and nothing in the arena itself is read.
 *
 * Everything here needs only that the caller has `cache` to itself. On a miss it changes nothing,
 * and the caller takes the arena's lock and goes through percpu.c.
 */
#ifndef ALLOCLAB_PERCPU_H
#define ALLOCLAB_PERCPU_H

#include "core/heap.h"

#define PERCPU_TAGS	 64    /* tag 0 is "no block": its bin is always both empty and full */
#define PERCPU_SMALL	 4096  /* larger sizes are rounded up to a power of two */
#define PERCPU_SWAP_MOST 65536 /* a longer copy goes the ordinary way */

/* A bin is one index of these arrays. All zeroes is a cache that misses every time. */
struct percpu_cache {
	u32 *top[PERCPU_TAGS];
	u32 *bottom[PERCPU_TAGS];
	u32 *full[PERCPU_TAGS]; /* the top at which it has no more room */
	/* Frees need no counter: they are allocs + depth - stocked. */
	u64 allocs[PERCPU_TAGS];
	u64 stocked[PERCPU_TAGS]; /* what the slow path has added to the depth */
	u64 reallocs;
	u64 moves; /* reallocs that the bins counted as an alloc and a free */
	u64 words_copied;
	u64 promised; /* the bytes that all the bins have room for */
};

struct percpu {
	u64 granules;
	u32 shift;	/* a granule, the smallest block, is 1 << shift bytes */
	u64 most_small; /* this and the next: sizes that the two tables cover */
	u64 most_large;
	struct env_local local;
	u8 small_tag[PERCPU_SMALL / 16]; /* by (size - 1) / 16 */
	u8 large_tag[64];		 /* by the highest bit of size - 1 */
	u64 size[PERCPU_TAGS];
	u64 limit; /* on one cache's promised bytes */
	u8 tags[];
};

/* A layer in which nothing is in range, so that arenas without one need no test for it. */
extern struct percpu percpu_off;

static inline struct percpu *percpu_of(struct heap *heap)
{
	return (struct percpu *)heap->state;
}

/* False if the size is 0 or too large. */
static __always_inline bool percpu_tag(const struct percpu *layer, u64 size, u64 *tag)
{
	if (likely(size - 1 < layer->most_small))
		*tag = layer->small_tag[(size - 1) / 16];
	else if (size - 1 < layer->most_large)
		*tag = layer->large_tag[highest_bit(size - 1)];
	else
		return false;
	return true;
}

/* False if no block can start there. Rotating throws a misaligned offset far out of range. */
static __always_inline bool percpu_granule(const struct percpu *layer, u64 offset, u64 *granule)
{
	*granule = offset >> (layer->shift & 63) | offset << (-layer->shift & 63);
	return likely(*granule < layer->granules);
}

static __always_inline bool percpu_pop(struct percpu *layer, struct percpu_cache *cache, u64 tag,
				       u64 *offset)
{
	u32 *top = cache->top[tag];
	u64 granule;

	if (unlikely(top == cache->bottom[tag]))
		return false;
	granule = top[-1];
	cache->top[tag] = top - 1;
	cache->allocs[tag]++;
	WRITE_ONCE(layer->tags[granule], tag);
	*offset = granule << layer->shift;
	return true;
}

/* Clears a tag, unless another CPU has just done so. */
static __always_inline bool percpu_claim(u8 *place, u8 tag, bool shared)
{
	if (shared)
		return env_claim(place, tag);
	*place = 0;
	return true;
}

static __always_inline bool percpu_push(struct percpu *layer, struct percpu_cache *cache,
					u64 granule, u64 *tag, bool shared)
{
	u8 *place = &layer->tags[granule];
	u32 *top;

	*tag = READ_ONCE(*place);
	top = cache->top[*tag];
	if (unlikely(top == cache->full[*tag] || !percpu_claim(place, *tag, shared)))
		return false;
	*top = granule;
	cache->top[*tag] = top + 1;
	return true;
}

/* A realloc: the block stays if its tag would not change; else a push, a pop and a copy. */
static __always_inline bool percpu_swap(struct percpu *layer, struct percpu_cache *cache,
					u8 *memory, u64 *offset, u64 size, bool shared)
{
	u64 old = *offset, granule, from, to, bytes;

	if (!percpu_granule(layer, old, &granule) || !percpu_tag(layer, size, &to))
		return false;
	if (READ_ONCE(layer->tags[granule]) != to) {
		if (size > PERCPU_SWAP_MOST || cache->top[to] == cache->bottom[to] ||
		    !percpu_push(layer, cache, granule, &from, shared))
			return false;
		percpu_pop(layer, cache, to, offset);
		bytes = smaller(size, layer->size[from]);
		memmove(memory + *offset, memory + old, bytes);
		cache->words_copied += (bytes + 7) / 8;
		cache->moves++;
	}
	cache->reallocs++;
	return true;
}

/* ---- For the slow path and for inspection ---- */

static inline u64 percpu_depth(const struct percpu_cache *cache, u64 tag)
{
	return READ_ONCE(cache->top[tag]) - cache->bottom[tag];
}

static inline u64 percpu_room(const struct percpu_cache *cache, u64 tag)
{
	return cache->full[tag] - cache->bottom[tag];
}

/* These take the arena's lock themselves. `heap` is the layer, or a heap above it. */
void percpu_drain_all(struct heap *heap);
void percpu_drain_offline(struct heap *heap, unsigned int cpu);

/* percpu_inspect.c */
void percpu_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
walk_step percpu_next_free, percpu_next_bits, percpu_next_group;
void percpu_stats(struct heap *heap, struct alloclab_stats *stats);
const char *percpu_check(struct heap *heap);

#endif
