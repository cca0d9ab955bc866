/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Grading one submission into its results.json. That file is Gradescope's, and also the only
 * record that we keep: its `extra_data` has the lab, the flags, and a digest of all that the marks
 * rest on.
 */
#ifndef ALLOCLAB_GRADE_MARK_H
#define ALLOCLAB_GRADE_MARK_H

#include "course/grade/roster.h"

struct marking {
	const struct lab *lab;
	u64 key;
	u64 digest; /* of the lab's files, the key and this program */
};

void marking_init(struct marking *marking, const struct lab *lab, u64 key);

/*
 * Writes the results, unless those at `path` are still right; then it returns 1. It starts
 * processes and sets an alarm, so it is meant for a process of its own.
 */
int mark_submission(const struct marking *marking, const struct submission *submission,
		    const char *path, char *why);

/* Whether these are that lab's marks, perhaps from before it was changed. */
bool results_are_of(const struct lab *lab, const json_t *results);
/* Each flag's word, with a sentence on it. */
json_t *results_flags(const json_t *results);
/* Whether a wall-clock limit passed, so that another try might give other marks. */
bool results_timed_out(const json_t *results);
/* Flags results that rest on another lab, key or program than this marking does. */
void results_flag_if_stale(const struct marking *marking, json_t *results);
bool results_are_stale(const json_t *results);

#endif
