/* SPDX-License-Identifier: GPL-2.0 */
/* Runs steps on an arena, in either home, and keeps track of the block behind each name. */
#ifndef ALLOCLAB_RUN_REPLAY_H
#define ALLOCLAB_RUN_REPLAY_H

#include "lib/alloclab.h"
#include "input/read/source.h"

/* What became of a step. */
struct outcome {
	const struct step *step;
	/* False for `show`, and for `let` in a manual arena; the next two are then zero. */
	bool requested;
	struct alloclab_request request; /* as sent, but `block` is always an offset */
	struct alloclab_result result;
	/* The live block whose last name this step took away, or ALLOCLAB_NONE. */
	u64 leaked;
	/* The sites that made and freed the block, if it is leaked or its name is stale; or 0. */
	u32 allocated_at;
	u32 freed_at;
	/* What the guard found during this step. */
	const struct alloclab_fault *faults;
	u32 fault_count;
};

struct replay_options {
	/* Hears of each step in order. A nonzero result ends the replay, and is returned. */
	int (*watch)(const struct outcome *outcome, void *arg);
	void *arg;
	/*
	 * Steps travel in batches, so `watch` sees an arena that has moved on, except at a `show`.
	 * With `single`, it sees the arena and the names just as each step left them.
	 */
	bool single;
	bool notable; /* tell `watch` only of `show`, leaks, faults, and statuses other than ok */
	bool ahead;   /* replay_run() may read on a second thread; `watch` must then not */
	/* If not NULL, a long replay_run() shows its progress under this label. */
	const char *progress;
};

struct replay_totals {
	u64 requests;
	u64 failed;   /* for want of memory */
	u64 rejected; /* any other status but ok */
	u64 leaked;   /* blocks that lost their last name */
	u64 faults;   /* found by the guard */
	u64 ns;	      /* spent in the arena */
	/* A generated program got no memory for an object, or the heap is corrupt under a trace. */
	bool stopped;
};

struct replay;

/* Neither `lab` nor `source` is taken over. */
struct replay *replay_new(struct alloclab *lab, struct source *source,
			  const struct replay_options *options);
void replay_free(struct replay *replay);
DEFINE_FREE(replay, struct replay *, replay_free(_T))
DEFINE_FREE(alloclab, struct alloclab *, alloclab_close(_T))

/* Runs all that is left of the source. Rejected requests are outcomes, not errors. */
int replay_run(struct replay *replay, char *why);
/* Runs these steps, one or many, to their end. */
int replay_steps(struct replay *replay, const struct step *steps, size_t count, char *why);
const struct replay_totals *replay_totals(const struct replay *replay);

/* Points to the faults that the guard found outside any step, in a check. Returns how many. */
int replay_late_faults(struct replay *replay, const struct alloclab_fault **faults);

/* In a manual arena: a name of the live block at `offset`, or NO_NAME. */
u32 replay_name_at(struct replay *replay, u64 offset);
/* Under a collector: the name that stands for a root, or NO_NAME if it is another client's. */
u32 replay_name_of_root(const struct replay *replay, u64 root);

/*
 * Prints a "file:line: cause" line for a rejection, a guard's fault or a leak, and otherwise
 * nothing. Returns whether it printed.
 */
bool outcome_report(const struct source *source, const struct outcome *outcome, FILE *out);
/* Likewise for a fault that no step found. */
void fault_report(const struct source *source, const struct alloclab_fault *fault, FILE *out);

#endif
