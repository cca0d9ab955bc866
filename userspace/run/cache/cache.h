/* SPDX-License-Identifier: GPL-2.0 */
/* One cache: which blocks of memory it holds, and which one it gives up for another. */
#ifndef ALLOCLAB_CACHE_CACHE_H
#define ALLOCLAB_CACHE_CACHE_H

#include "run/cache/config.h"

struct cache_set {
	u32 newest; /* a line */
	u32 used;   /* how many ways hold a block: the first ones */
};

struct cache {
	struct cache_line *lines;
	struct cache_set *sets;
	struct cache_due *heaps; /* under opt, `ways` for each set */
	u32 *buckets;
	u32 bucket_shift;
	u32 ways;
	u64 set_mask;
	u64 random;
	u64 evictions;
	u64 evicted;	      /* the block last given up for one that missed, */
	u64 prefetch_evicted; /* and for one that was prefetched */
	enum cache_policy policy;
	bool prefetch;
};

/* What came of touching a block. A hit is 0. */
enum { TOUCH_MISSED = 1, TOUCH_EVICTED = 2, TOUCH_PREFETCHED = 4, TOUCH_PREFETCH_EVICTED = 8 };

void cache_init(struct cache *cache, const struct cache_config *config);
void cache_destroy(struct cache *cache);

/* Touches each block in turn. Only opt needs `future`, their part of future_uses(). */
void cache_run(struct cache *cache, const u64 *blocks, size_t count, const u32 *future,
	       u8 *outcomes);

u64 cache_block_at(const struct cache *cache, u64 set, u32 way);

#endif
