/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an allocator's or a collector's placement does to a cache: watches a replay, and makes the
 * memory accesses that the program would have made at the addresses it was given.
 */
#ifndef ALLOCLAB_CACHE_LOCALITY_H
#define ALLOCLAB_CACHE_LOCALITY_H

#include "run/cache/config.h"
#include "run/replay.h"

/* A collector's arena must keep this many events, and its replay must be `single`. */
#define LOCALITY_EVENTS ALLOCLAB_MAX_EVENTS

struct locality_totals {
	u64 accesses;
	u64 misses;
};

struct locality;

/*
 * `config` has passed cache_config_check(). A recording does not say what the program read, so
 * with `revisit` each allocation also reads one older block, going round them oldest first.
 */
struct locality *locality_new(struct alloclab *lab, const struct cache_config *config,
			      bool revisit);
void locality_free(struct locality *locality);

/* A replay_options.watch, whose `arg` is the locality. It must hear of every step. */
int locality_watch(const struct outcome *outcome, void *arg);
int locality_finish(struct locality *locality, struct locality_totals *totals, char *why);

#endif
