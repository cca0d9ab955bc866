/* SPDX-License-Identifier: GPL-2.0 */
/* Runs tasks side by side, each in a process of its own, so that none can bring down the rest. */
#ifndef ALLOCLAB_GRADE_POOL_H
#define ALLOCLAB_GRADE_POOL_H

#include "base/text.h"

struct pool {
	size_t workers;
	int (*work)(size_t task, void *arg); /* in the child; returns its exit status */
	/* In the parent, with the wait status. Returning false starts no more tasks. */
	bool (*done)(size_t task, int status, void *arg);
	void *arg;
};

/* From here on, Ctrl-C and the like only end the workers, and leave the caller to tidy up. */
void pool_catch_signals(void);
/* The signal that came, or 0. */
int pool_interrupted(void);

/* Runs these tasks. Whatever happens, no worker outlives the call. */
int pool_run(const struct pool *pool, const size_t *tasks, size_t count, char *why);

#endif
