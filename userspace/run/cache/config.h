/* SPDX-License-Identifier: GPL-2.0 */
/* What a cache is like: its geometry, policy and speed, and the words that users give them in. */
#ifndef ALLOCLAB_CACHE_CONFIG_H
#define ALLOCLAB_CACHE_CONFIG_H

#include "base/text.h"

#define CACHE_MAX_LINES (1ULL << 24)
/* As `ways`: one set, of all the lines. */
#define CACHE_FULL 0

enum cache_policy { CACHE_LRU, CACHE_FIFO, CACHE_MRU, CACHE_RANDOM, CACHE_OPT, CACHE_POLICIES };

extern const char *const cache_policy_names[CACHE_POLICIES];

struct cache_config {
	u64 size;
	u64 line;
	u64 ways;
	u64 time; /* of a lookup, in cycles */
	u64 seed;
	enum cache_policy policy;
	bool prefetch;
};

/* A common first-level data cache. */
#define CACHE_PRESET ((struct cache_config){ .size = 32 << 10, .line = 64, .ways = 8, .time = 4 })

static inline u64 cache_config_lines(const struct cache_config *config)
{
	return config->size / config->line;
}

static inline u64 cache_config_sets(const struct cache_config *config)
{
	return config->ways == CACHE_FULL ? 1 : cache_config_lines(config) / config->ways;
}

/* The keys are size, line, ways, policy, time, seed and prefetch. */
int cache_config_set(struct cache_config *config, const char *key, const char *value, char *why);
/* Applies `size=256K,ways=4`, or `256K,ways=4`, and checks the result. */
int cache_config_parse(struct cache_config *config, const char *string, char *why);
/* Refuses a geometry that cannot be built. */
int cache_config_check(const struct cache_config *config, char *why);
/* "32K, 64-byte lines, 8 ways, 64 sets, lru" */
void cache_config_format(const struct cache_config *config, struct text *text);

#endif
