/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a replay, and its batch of requests. */
#ifndef ALLOCLAB_RUN_BATCH_H
#define ALLOCLAB_RUN_BATCH_H

#include "run/blocks.h"
#include "run/replay.h"
#include "run/roots.h"

#define BATCH 512

struct replay {
	struct alloclab *lab;
	struct source *source;
	struct replay_options options;
	struct replay_totals totals;
	struct blocks blocks;
	struct roots roots;
	bool collected;
	bool guarded;
	bool script;
	bool needs_memory; /* a program of objects, which cannot go on without one */

	u64 fault_cursor;
	VECTOR(struct alloclab_fault) faults;

	/* The batch: request i comes from steps[i], and concerns the block at index touched[i]. */
	const struct step *steps;
	u32 count;
	u32 touched[BATCH];
	struct alloclab_request requests[BATCH];
	struct alloclab_result results[BATCH];
};

/* The steps of one batch lie side by side, and stay there until it is flushed. */
void batch_add(struct replay *replay, const struct step *step);
/* Runs the batch, and announces its outcomes. */
int batch_flush(struct replay *replay, char *why);

/* These two need an empty batch. The first fills in the outcome, and does not announce it. */
int batch_alone(struct replay *replay, struct outcome *outcome, char *why);
/* Runs any number of a trace's steps. */
int batch_trace(struct replay *replay, const struct step *steps, size_t count, char *why);

/* Counts an outcome, and tells the watcher. */
int batch_announce(struct replay *replay, const struct outcome *outcome);
/* Replaces replay->faults with those that the guard has found since. Returns how many. */
int batch_fetch_faults(struct replay *replay);

#endif
