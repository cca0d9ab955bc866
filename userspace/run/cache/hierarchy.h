/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Levels of cache in front of memory. Each sees the accesses that missed in the one above, and
 * keeps its own copy of their lines; evicting a line from one level does nothing to the others.
 *
 * Accesses go through in batches, so a trace of any length takes no memory. The exception is opt:
 * it must see the future, and its one batch is the whole trace.
 */
#ifndef ALLOCLAB_CACHE_HIERARCHY_H
#define ALLOCLAB_CACHE_HIERARCHY_H

#include "run/cache/level.h"

#define MAX_LEVELS	   4
#define MEMORY_TIME_PRESET 200

/* Whose way of counting to follow. */
enum cache_rules {
	RULES_CACHEGRIND, /* a modify is one access, and an access may span lines */
	RULES_CACHELAB,	  /* a modify is a load and then a store, and lengths are ignored */
};

struct hierarchy {
	struct level levels[MAX_LEVELS];
	u32 depth;
	u64 memory_time;
	enum cache_rules rules;
	VECTOR(struct level) curve; /* the first level again, at other sizes, smallest first */
	access_list batch;
	access_list missed[MAX_LEVELS - 1];
	bool foresees; /* some level is opt */
	bool too_long;
};

/* It starts zeroed but for `memory_time` and `rules`, and must not move once it has a level. */
int hierarchy_add_level(struct hierarchy *hierarchy, const struct cache_config *config, char *why);
/* Also simulates the first level at each half and double of its size, up to 64 times it. */
void hierarchy_add_curve(struct hierarchy *hierarchy);
void hierarchy_destroy(struct hierarchy *hierarchy);

/* The slow path of hierarchy_access(). */
void hierarchy_make_room(struct hierarchy *hierarchy);

static inline void hierarchy_access(struct hierarchy *hierarchy, u64 address, u32 size)
{
	access_list *batch = &hierarchy->batch;

	if (unlikely(batch->count == batch->capacity))
		hierarchy_make_room(hierarchy);
	batch->items[batch->count++] = (struct access){ address, size };
}

/* Completes the counts, after the last access. Fails if the trace was too long for opt. */
int hierarchy_finish(struct hierarchy *hierarchy, char *why);

/* In cycles. An access pays for each level that it reaches, and for memory if all miss. */
double hierarchy_average_time(const struct hierarchy *hierarchy);

#endif
