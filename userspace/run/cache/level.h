/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One level of the hierarchy: a cache, with its hits counted and each miss given a cause.
 *
 *   cold       the block was never used before, so any cache would have missed
 *   capacity   a fully associative cache of the same size and policy misses too
 *   conflict   that cache hits, so the division into sets is to blame
 */
#ifndef ALLOCLAB_CACHE_LEVEL_H
#define ALLOCLAB_CACHE_LEVEL_H

#include "run/cache/cache.h"
#include "run/cache/used.h"

/* An access that touches several blocks takes the last of their verdicts in this order. */
enum verdict {
	VERDICT_HIT = 0,
	VERDICT_CONFLICT = 1,
	VERDICT_CAPACITY = 2,
	VERDICT_COLD = 3,
	VERDICTS
};

extern const char *const verdict_names[VERDICTS];

typedef VECTOR(struct access) access_list;

struct level;

/* One block of one access, told as soon as the cache has taken it. */
struct level_step {
	const struct level *level;
	const struct access *access;
	u64 block;
	bool first; /* of its access */
	enum verdict verdict;
	u8 outcome; /* TOUCH_ flags */
};

struct level {
	struct cache_config config;
	struct cache cache;
	struct cache ideal; /* fully associative; has no lines if `cache` is so itself */
	struct used_blocks used;
	bool classify; /* if not, every miss is called a capacity miss */
	u64 verdicts[VERDICTS];
	u64 prefetches;
	access_list *below; /* if set, collects what the next level must serve */
	void (*observe)(const struct level_step *step, void *arg);
	void *arg;
};

void level_init(struct level *level, const struct cache_config *config, bool classify);
void level_destroy(struct level *level);

/*
 * What Belady's optimal policy must know: for each block of each access, in order, when it is next
 * used, or U32_MAX for never. With prefetch, each is followed by the time for the block after it.
 * The caller frees the array.
 */
u32 *future_uses(const struct access *accesses, size_t count, const struct cache_config *config);
/* Under opt, `future` is future_uses() of these accesses, which must be all. Otherwise NULL. */
void level_run(struct level *level, const struct access *accesses, size_t count, const u32 *future);

static inline u64 level_misses(const struct level *level)
{
	return level->verdicts[VERDICT_COLD] + level->verdicts[VERDICT_CAPACITY] +
	       level->verdicts[VERDICT_CONFLICT];
}

static inline u64 level_accesses(const struct level *level)
{
	return level->verdicts[VERDICT_HIT] + level_misses(level);
}

static inline double level_miss_rate(const struct level *level)
{
	return (double)level_misses(level) / max(level_accesses(level), 1ULL);
}

#endif
