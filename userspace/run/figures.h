/* SPDX-License-Identifier: GPL-2.0 */
/* What a finished replay has to show, for people and as JSON. */
#ifndef ALLOCLAB_RUN_FIGURES_H
#define ALLOCLAB_RUN_FIGURES_H

#include <jansson.h>

#include "format/ratios.h"
#include "run/replay.h"

#define SMALL_PAGE (4ULL << 10)
#define HUGE_PAGE  (2ULL << 20)

/* How a run used its memory. */
struct memory_use {
	struct alloclab_footprint at_peak; /* these two: of a manual arena only */
	struct alloclab_footprint at_end;
	u64 pages_at_end; /* this and the next: those that hold a byte of a live block */
	u64 huge_pages_at_end;
};

struct figures {
	struct alloclab_info arena;
	struct alloclab_stats stats;
	struct memory_use memory;
	struct replay_totals totals;
	u64 skipped;
	bool broken; /* the arena failed its check */
	/* Requests were refused, so a ratio or a footprint would look better than it is. */
	bool incomplete;
	/* If it lacked memory: an arena that would do, or else the largest that did not. */
	u64 size_needed;
	u64 size_too_small;
};

/*
 * Checks the arena, reports on standard error what that finds, and reads its statistics. `before`
 * holds those from before the replay, whose counts are taken off; it may be NULL.
 */
int figures_gather(struct figures *figures, struct alloclab *lab, struct source *source,
		   struct replay *replay, const struct alloclab_stats *before, char *why);

/* Reads just the statistics and the use of memory. */
int figures_measure(struct figures *figures, struct alloclab *lab, char *why);

/* Whether the run found a fault, which makes the exit status 1. */
bool figures_show_fault(const struct figures *figures);

/* A figure that is not known is null in the first, and left out of the second. */
json_t *figures_json(const struct figures *figures, const char *input);
void figures_print(const struct figures *figures, const char *input, FILE *out);

/* These add a figure to such an object: null for ALLOCLAB_NONE, or for a whole of 0. */
void json_set_count(json_t *object, const char *key, u64 count);
void json_set_ratio(json_t *object, const char *key, struct fraction ratio);

/* The blocks still live, as {site, blocks, bytes}, the most bytes first. A script's have a name. */
json_t *leaks_json(struct alloclab *lab, const struct source *source, struct replay *replay);
void leaks_print(const json_t *leaks, FILE *out);

struct advice {
	char text[64];
};

/* Words `size_needed`; or, if that is 0, `size_too_small`. */
struct advice size_advice(u64 needed, u64 too_small);

#endif
