/* SPDX-License-Identifier: GPL-2.0 */
/* What running one test showed, before it is scored and worded. */
#ifndef ALLOCLAB_CHECK_VERDICT_H
#define ALLOCLAB_CHECK_VERDICT_H

#include "course/check/steps.h"

struct verdict {
	const struct test *test;
	enum symptom symptom;
	char harness_symptom[SYMPTOM_NAME_MAX]; /* a guest lab's harness may make up a name */
	struct content details;			/* for the student; there may be none */
	struct content script;			/* a short one that shows the failure; likewise */
	double cost;				/* loads and stores for each request */
	double utilisation;
};

/* Replaces any earlier symptom and details. Write the details to the stream, and close it. */
FILE *verdict_set(struct verdict *verdict, enum symptom symptom);
/* Frees and forgets all but the test. */
void verdict_clear(struct verdict *verdict);

/*
 * Scores a verdict, and words it. `first` is the earliest test of its file to fail, and `saved`
 * is the path of the script's file. Either may be NULL.
 */
void verdict_score(const struct verdict *verdict, const struct test *first, const char *saved,
		   struct lab_result *result);

#endif
