/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Per-CPU caches: the fast path.
 *
 * Each CPU keeps a list of free blocks, a bin, for each granted size. To the heap beneath they are
 * all live. A word for each granule of the arena tells a client's block from a cached one: it holds
 * a tag, which stands for the block's size, or else a link to the next block in the bin.
 *
 *   words   [ link | tag 2 | 0 | link | 0 | tag 1 | link | ... ]
 *               ^------------------------------------'  ^
 *   CPU 0   bin 1 --------------------------------------'
 *
 * An allocation swaps the first block's link for its tag, and a free swaps them back. That one swap
 * finds the size, and refuses a double, interior or foreign free, and the loser of a race. The word
 * is the only shared memory written, and nothing in the arena itself is read.
 *
 * Everything here needs only that the caller has `cache` to itself. On a miss it changes nothing,
 * and the caller takes the arena's lock and goes through percpu.c.
 */
#ifndef ALLOCLAB_PERCPU_H
#define ALLOCLAB_PERCPU_H

#include "core/heap.h"

#define PERCPU_TAGS	 64    /* tag 0 is "no block": its bin is always both empty and full */
#define PERCPU_LINK	 256   /* a link is a granule plus this; 0 ends a list */
#define PERCPU_SMALL	 4096  /* larger sizes are rounded up to a power of two */
#define PERCPU_SWAP_MOST 65536 /* a longer copy goes the ordinary way */

/* A bin is one index of these arrays. All zeroes is a cache with no block and no capacity. */
struct percpu_cache {
	u32 first[PERCPU_TAGS]; /* a link */
	u32 capacity[PERCPU_TAGS];
	u32 vacant[PERCPU_LINK]; /* the capacity less the depth; any byte is a safe index */
	/* Frees need no counter: they are allocs + depth - refilled. */
	u64 allocs[PERCPU_TAGS];
	u64 refilled[PERCPU_TAGS]; /* what the slow path has added to the depth */
	u64 reallocs;
	u64 moves; /* reallocs that the bins counted as an alloc and a free */
	u64 words_copied;
	u64 capacity_bytes; /* of all the bins together */
};

struct percpu {
	u64 granules;
	u32 shift;	/* a granule, the smallest block, is 1 << shift bytes */
	bool racing;	/* a check is under way, and could not stop the fast paths */
	u64 most_small; /* this and the next: sizes that the two tables cover */
	u64 most_large;
	struct env_local local;
	u8 small_tag[PERCPU_SMALL / 16]; /* by (size - 1) / 16 */
	u8 large_tag[64];		 /* by the highest bit of size - 1 */
	u64 size[PERCPU_TAGS];
	u64 limit; /* on one cache's capacity_bytes */
};

static inline struct percpu *percpu_of(struct heap *heap)
{
	return (struct percpu *)heap->state;
}

/*
 * The words follow the struct. A large heap starts on a page, so this puts them at the start of a
 * cache line, and two CPUs' batches then share none.
 */
#define PERCPU_WORDS_AT \
	(ALIGN(sizeof(struct heap) + sizeof(struct percpu), 128) - sizeof(struct heap))

static __always_inline u32 *percpu_word(const struct percpu *layer, u64 granule)
{
	return (u32 *)((u8 *)layer + PERCPU_WORDS_AT) + granule;
}

/* False if the size is 0 or too large. */
static __always_inline bool percpu_tag(const struct percpu *layer, u64 size, u64 *tag)
{
	if (likely(size - 1 < layer->most_small))
		*tag = layer->small_tag[(size - 1) / 16];
	else if (size - 1 < layer->most_large)
		*tag = layer->large_tag[__fls(size - 1)];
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
	u64 granule;

	if (unlikely(__builtin_sub_overflow((u64)cache->first[tag], (u64)PERCPU_LINK, &granule)))
		return false;
	cache->first[tag] = READ_ONCE(*percpu_word(layer, granule));
	cache->vacant[tag]++;
	cache->allocs[tag]++;
	WRITE_ONCE(*percpu_word(layer, granule), tag);
	*offset = granule << layer->shift;
	return true;
}

/* Swaps a tag for a link. False if the word holds no such tag, as when another CPU was first. */
static __always_inline bool percpu_claim(u32 *word, u32 tag, u32 link, bool shared)
{
	if (shared)
		return try_cmpxchg(word, &tag, link);
	if (*word != tag)
		return false;
	*word = link;
	return true;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "a word's first byte must be its low one");

/* A link's low byte can pass for a tag here, but then the claim fails. */
static __always_inline bool percpu_push(struct percpu *layer, struct percpu_cache *cache,
					u64 granule, u64 *tag)
{
	bool shared = env_local_is_shared(&layer->local);
	u32 *word = percpu_word(layer, granule);

	*tag = READ_ONCE(*(u8 *)word);
	if (unlikely(!cache->vacant[*tag] || !percpu_claim(word, *tag, cache->first[*tag], shared)))
		return false;
	cache->first[*tag] = granule + PERCPU_LINK;
	cache->vacant[*tag]--;
	return true;
}

/* A realloc: the block stays if its tag would not change; else a push, a pop and a copy. */
static __always_inline bool percpu_swap(struct percpu *layer, struct percpu_cache *cache,
					u8 *memory, u64 *offset, u64 size)
{
	u64 old = *offset, granule, from, to, bytes;

	if (!percpu_granule(layer, old, &granule) || !percpu_tag(layer, size, &to))
		return false;
	if (READ_ONCE(*percpu_word(layer, granule)) != to) {
		if (size > PERCPU_SWAP_MOST || !cache->first[to] ||
		    !percpu_push(layer, cache, granule, &from))
			return false;
		percpu_pop(layer, cache, to, offset);
		bytes = min(size, layer->size[from]);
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
	return cache->capacity[tag] - data_race(READ_ONCE(cache->vacant[tag]));
}

/* The tag of the client's block that starts at `offset`, or 0. */
static inline u32 percpu_tag_at(const struct percpu *layer, u64 offset)
{
	u64 granule;
	u32 word = percpu_granule(layer, offset, &granule) ?
			   READ_ONCE(*percpu_word(layer, granule)) :
			   0;

	return word < PERCPU_LINK ? word : 0;
}

/* fast.c */
u32 percpu_run_hits(struct heap *heap, const struct alloclab_request *requests,
		    struct alloclab_result *results, u32 done, u32 end);

/* percpu_inspect.c */
void percpu_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void percpu_gaps(struct heap *heap, struct gaps *gaps);
u64 percpu_needs(struct heap *heap, u64 size);
walk_step percpu_next_free, percpu_next_bits, percpu_next_group;
void percpu_stats(struct heap *heap, struct alloclab_stats *stats);

/* percpu_check.c */
bool percpu_stop(struct heap *heap);
void percpu_resume(struct heap *heap);
const char *percpu_check(struct heap *heap);

#endif
