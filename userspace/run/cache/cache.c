// SPDX-License-Identifier: GPL-2.0
/*
 * Lookup and replacement.
 *
 *   address   | tag | set | offset |        block = address / line size
 *             '- block --'                  set   = block % sets
 *
 * Hardware compares all of a set's tags at once. We get the same effect from a hash table over the
 * blocks held, so a touch costs the same whether a set has one way or a million.
 *
 * The lines of each set form a ring by age, in which the newest is followed by the oldest. Reusing
 * the oldest line is then only a turn of the ring. `opt` keeps a heap by next use instead.
 */
#include "run/cache/cache.h"
#include "base/random.h"
#include "util/memory.h"

/* Lines are numbered from 1, so that zeroed memory is an empty cache. */
struct cache_line {
	u64 block;
	u32 chain; /* the next line in the same hash bucket */
	u32 older;
	u32 newer;
	u32 rank; /* its place in its set's heap */
};

struct cache_due {
	u32 next_use;
	u32 line;
};

/* A collision is a mispredicted branch, so the table is sparse for as long as it is also small. */
static u32 bucket_bits(u64 lines)
{
	u32 bits = order_base_2(lines);

	return max(min_t(u64, bits + 5, 16), bits + 2);
}

void cache_init(struct cache *cache, const struct cache_config *config)
{
	u64 lines = cache_config_lines(config);
	u64 sets = cache_config_sets(config);

	*cache = (struct cache){
		.lines = xcalloc(1 + lines, sizeof(*cache->lines)),
		.sets = xcalloc(sets, sizeof(*cache->sets)),
		.buckets = xcalloc(1ULL << bucket_bits(lines), sizeof(*cache->buckets)),
		.bucket_shift = 64 - bucket_bits(lines),
		.ways = lines / sets,
		.set_mask = sets - 1,
		.random = config->seed,
		.policy = config->policy,
		.prefetch = config->prefetch,
	};
	if (cache->policy == CACHE_OPT)
		cache->heaps = xcalloc(lines, sizeof(*cache->heaps));
}

void cache_destroy(struct cache *cache)
{
	free(cache->lines);
	free(cache->sets);
	free(cache->heaps);
	free(cache->buckets);
}

static u32 line_at(const struct cache *cache, u64 set, u32 way)
{
	return 1 + set * cache->ways + way;
}

u64 cache_block_at(const struct cache *cache, u64 set, u32 way)
{
	return cache->lines[line_at(cache, set, way)].block;
}

/* ---- Finding a block ---- */

static u32 *bucket_of(const struct cache *cache, u64 block)
{
	return &cache->buckets[block * 0x9e3779b97f4a7c15ULL >> cache->bucket_shift];
}

/* The line that holds `block`, or 0. */
static __always_inline u32 find(const struct cache *cache, u64 block)
{
	u32 line = *bucket_of(cache, block);

	while (line && cache->lines[line].block != block)
		line = cache->lines[line].chain;
	return line;
}

static __always_inline void unhash(const struct cache *cache, u32 line)
{
	u32 *link = bucket_of(cache, cache->lines[line].block);

	while (*link != line)
		link = &cache->lines[*link].chain;
	*link = cache->lines[line].chain;
}

/* ---- Ranking a set's lines ---- */

static __always_inline void link_newest(struct cache_line *lines, struct cache_set *set, u32 line)
{
	u32 newest = set->newest;
	u32 oldest = lines[newest].newer;

	lines[line].older = newest;
	lines[line].newer = oldest;
	lines[newest].newer = line;
	lines[oldest].older = line;
	set->newest = line;
}

/* The root of a heap is the line that is needed last. */
static void sift(struct cache_line *lines, struct cache_due *heap, u32 used, struct cache_due due)
{
	u32 at = lines[due.line].rank;

	for (; at && heap[(at - 1) / 2].next_use < due.next_use; at = (at - 1) / 2) {
		heap[at] = heap[(at - 1) / 2];
		lines[heap[at].line].rank = at;
	}
	for (u32 child; (child = 2 * at + 1) < used; at = child) {
		child += child + 1 < used && heap[child + 1].next_use > heap[child].next_use;
		if (heap[child].next_use <= due.next_use)
			break;
		heap[at] = heap[child];
		lines[heap[at].line].rank = at;
	}
	heap[at] = due;
	lines[due.line].rank = at;
}

static __always_inline u32 schedule(const struct cache *cache, u64 set, u32 line, u32 next_use)
{
	sift(cache->lines, cache->heaps + set * cache->ways, cache->sets[set].used,
	     (struct cache_due){ next_use, line });
	return line;
}

static __always_inline void note_hit(const struct cache *cache, u64 set, u32 line, u32 next_use)
{
	struct cache_line *lines = cache->lines;

	if (cache->policy == CACHE_OPT) {
		schedule(cache, set, line, next_use);
	} else if (cache->policy != CACHE_FIFO && cache->sets[set].newest != line) {
		u32 older = lines[line].older, newer = lines[line].newer;

		lines[older].newer = newer;
		lines[newer].older = older;
		link_newest(lines, &cache->sets[set], line);
	}
}

/* ---- Making room. Both rank the line as just loaded. ---- */

static __always_inline u32 take_empty(const struct cache *cache, u64 set, u32 next_use)
{
	u32 way = cache->sets[set].used++;
	u32 line = line_at(cache, set, way);

	cache->lines[line] = (struct cache_line){ .older = line, .newer = line, .rank = way };
	if (cache->policy == CACHE_OPT)
		return schedule(cache, set, line, next_use);
	if (way)
		link_newest(cache->lines, &cache->sets[set], line);
	return cache->sets[set].newest = line;
}

static __always_inline u32 take_victim(struct cache *cache, u64 set, u32 next_use)
{
	u32 *newest = &cache->sets[set].newest;

	switch (cache->policy) {
	case CACHE_MRU:
		return *newest;
	case CACHE_RANDOM:
		return line_at(cache, set, random_below(&cache->random, cache->ways));
	case CACHE_OPT:
		return schedule(cache, set, cache->heaps[set * cache->ways].line, next_use);
	default: /* lru and fifo differ only in whether a hit makes a line new again */
		return *newest = cache->lines[*newest].newer;
	}
}

/* Returns whether it evicted a block, which is then in *evicted. */
static __always_inline bool load(struct cache *cache, u64 block, u32 next_use, u64 *evicted)
{
	u64 set = block & cache->set_mask;
	bool full = cache->sets[set].used == cache->ways;
	u32 *bucket = bucket_of(cache, block);
	u32 line;

	if (likely(full)) {
		line = take_victim(cache, set, next_use);
		*evicted = cache->lines[line].block;
		cache->evictions++;
		unhash(cache, line);
	} else {
		line = take_empty(cache, set, next_use);
	}
	cache->lines[line].block = block;
	cache->lines[line].chain = *bucket;
	*bucket = line;
	return full;
}

static __always_inline u8 touch(struct cache *cache, u64 block, const u32 *next_uses)
{
	u32 line = find(cache, block);
	u8 outcome = TOUCH_MISSED;

	if (line) {
		note_hit(cache, block & cache->set_mask, line, next_uses[0]);
		return 0;
	}
	if (load(cache, block, next_uses[0], &cache->evicted))
		outcome |= TOUCH_EVICTED;
	if (!cache->prefetch || find(cache, block + 1))
		return outcome;
	if (load(cache, block + 1, next_uses[1], &cache->prefetch_evicted))
		outcome |= TOUCH_PREFETCH_EVICTED;
	return outcome | TOUCH_PREFETCHED;
}

void cache_run(struct cache *cache, const u64 *blocks, size_t count, const u32 *future,
	       u8 *outcomes)
{
	static const u32 unknown[2];
	/* A copy can live in registers, since no store to a line can change it. */
	struct cache copy = *cache;

	/* The usual case has its own loop, from which the compiler drops all the others. */
	if (copy.policy == CACHE_LRU && !copy.prefetch) {
		for (size_t i = 0; i < count; i++)
			outcomes[i] = touch(&copy, blocks[i], unknown);
	} else {
		for (size_t i = 0; i < count; i++)
			outcomes[i] = touch(&copy, blocks[i],
					    future ? future + (i << copy.prefetch) : unknown);
	}
	*cache = copy;
}
