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

struct percpu_bin {
	u32 *stack;
	u32 depth;
	u32 room; /* the depth at which it counts as full */
	/* Frees need no counter: they are allocs + depth - stocked. */
	u64 allocs;
	u64 stocked; /* what the slow path has added to the depth */
};

/* All zeroes is a cache that misses every time. */
struct percpu_cache {
	struct percpu_bin bins[PERCPU_TAGS];
	u64 reallocs;
	u64 moves; /* reallocs that the bins counted as an alloc and a free */
	u64 words_copied;
	u64 promised; /* the bytes that all the bins have room for */
};

struct percpu {
	u8 *tags;
	u64 granules;
	u32 shift; /* a granule, the smallest block, is 1 << shift bytes */
	struct env_local local;
	u8 small_tag[PERCPU_SMALL / 16 + 1]; /* by size, in sixteens */
	u8 large_tag[64];		     /* by the highest bit of size - 1 */
	u64 size[PERCPU_TAGS];
	u64 limit; /* on one cache's promised bytes */
};

static inline struct percpu *percpu_of(struct heap *heap)
{
	return (struct percpu *)heap->state;
}

static __always_inline u32 percpu_tag(const struct percpu *layer, u64 size)
{
	if (likely(size <= PERCPU_SMALL))
		return layer->small_tag[(size + 15) / 16];
	return layer->large_tag[highest_bit(size - 1)];
}

/* Rotating, not shifting, turns a misaligned offset into a granule far out of range. */
static __always_inline u64 percpu_granule(const struct percpu *layer, u64 offset)
{
	return offset >> (layer->shift & 63) | offset << (-layer->shift & 63);
}

static __always_inline bool percpu_pop(const struct percpu *layer, struct percpu_cache *cache,
				       u32 tag, u64 *offset)
{
	struct percpu_bin *bin = &cache->bins[tag];
	u64 granule;

	if (unlikely(!bin->depth))
		return false;
	granule = bin->stack[--bin->depth];
	bin->allocs++;
	*offset = granule << layer->shift;
	WRITE_ONCE(layer->tags[granule], tag);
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

/* Returns the block's tag, or 0 on a miss. */
static __always_inline u32 percpu_push(const struct percpu *layer, struct percpu_cache *cache,
				       u64 offset, bool shared)
{
	u64 granule = percpu_granule(layer, offset);
	struct percpu_bin *bin;
	u32 tag, depth;
	u8 *place;

	if (unlikely(granule >= layer->granules))
		return 0;
	place = &layer->tags[granule];
	tag = READ_ONCE(*place);
	bin = &cache->bins[tag];
	depth = bin->depth;
	if (unlikely(depth >= bin->room || !percpu_claim(place, tag, shared)))
		return 0;
	bin->stack[depth] = granule;
	bin->depth = depth + 1;
	return tag;
}

/* A realloc: the block stays if its tag would not change; else a pop, a copy and a push. */
static __always_inline bool percpu_swap(const struct percpu *layer, struct percpu_cache *cache,
					u8 *memory, u64 *offset, u64 size, bool shared)
{
	u64 granule = percpu_granule(layer, *offset), old = *offset, bytes;
	u32 from = granule < layer->granules ? READ_ONCE(layer->tags[granule]) : 0;
	u32 to = percpu_tag(layer, size);
	struct percpu_bin *bin = &cache->bins[from];

	if (from != to || !from) {
		bytes = smaller(size, layer->size[from]);
		if (bytes > PERCPU_SWAP_MOST || bin->depth >= bin->room || !cache->bins[to].depth ||
		    !percpu_claim(&layer->tags[granule], from, shared))
			return false;
		bin->stack[bin->depth++] = granule;
		percpu_pop(layer, cache, to, offset);
		memcpy(memory + *offset, memory + old, bytes);
		cache->words_copied += (bytes + 7) / 8;
		cache->moves++;
	}
	cache->reallocs++;
	return true;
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
