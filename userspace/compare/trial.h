/* SPDX-License-Identifier: GPL-2.0 */
/* One row of a comparison: one input, replayed on one arena. */
#ifndef ALLOCLAB_COMPARE_TRIAL_H
#define ALLOCLAB_COMPARE_TRIAL_H

#include "cache/config.h"
#include "trace/figures.h"

/* An INPUT that can be read many times, even if it is a pipe. */
struct input {
	const char *name;
	void *copy; /* of a pipe's bytes */
	size_t size;
	bool objects;
	bool noted; /* its oddities have been reported */
};

int input_open(struct input *input, const char *name, char *why);
void input_close(struct input *input);

/*
 * Appends the row to `rows`. With `cache`, it has that cache's misses too. Returns 0, or 1 if the
 * run found a fault, which it has reported; or a negative errno.
 */
int trial_run(struct input *input, struct alloclab *lab, const struct cache_config *cache,
	      json_t *rows, char *why);

#endif
