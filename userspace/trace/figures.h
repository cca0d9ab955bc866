/* SPDX-License-Identifier: GPL-2.0 */
/* What a finished replay has to show, for people and as JSON. */
#ifndef ALLOCLAB_TRACE_FIGURES_H
#define ALLOCLAB_TRACE_FIGURES_H

#include <jansson.h>

#include "trace/replay.h"

struct figures {
	struct alloclab_info arena;
	struct alloclab_stats stats;
	struct replay_totals totals;
	u64 skipped;
	bool broken; /* the arena failed its check */
};

/*
 * Checks the arena, reports on standard error what that finds, and reads its statistics. `before`
 * holds those from before the replay, whose counts are taken off; it may be NULL.
 */
int figures_gather(struct figures *figures, struct alloclab *lab, struct source *source,
		   struct replay *replay, const struct alloclab_stats *before, char *why);

/* Whether the run found a fault, which makes the exit status 1. */
bool figures_show_fault(const struct figures *figures);
/* The counted cost: a collector's work, or else blocks searched, splits and merges. */
u64 figures_cost(const struct figures *figures);

json_t *figures_json(const struct figures *figures, const char *input);
void figures_print(const struct figures *figures, const char *input, FILE *out);

#endif
