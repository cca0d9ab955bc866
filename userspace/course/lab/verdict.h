/* SPDX-License-Identifier: GPL-2.0 */
/* What running one test showed, before it is scored and worded. */
#ifndef ALLOCLAB_LAB_VERDICT_H
#define ALLOCLAB_LAB_VERDICT_H

#include "course/lab/steps.h"

struct verdict {
	char symptom[24]; /* empty if nothing went wrong */
	char *account;	  /* of what did; may be NULL */
	char *script;	  /* the shrunk one; may be NULL */
	double cost;	  /* loads and stores for each request */
	double utilisation;
};

/* `account` is taken over. A later call replaces an earlier one. */
void verdict_fail(struct verdict *verdict, const char *symptom, char *account);
/* The same, with the symptom taken from a fault of the form "symptom: what happened". */
void verdict_fail_with(struct verdict *verdict, const char *fault, char *account);
bool same_symptom(const char *fault, const char *other);
/* False for faults that a short script would not show again, or would take too long to. */
bool is_worth_shrinking(const char *fault);
void verdict_free(struct verdict *verdict);

/* Scores a verdict, and words it. `first` is the earliest test of that file to fail, or NULL. */
void verdict_score(const struct verdict *verdict, const struct test *test, const struct test *first,
		   const char *saved, struct lab_result *result);

/* For words that are not ours, which a margin sets apart so that they cannot pass for a score. */
void quote_lines(const char *text, size_t lines, FILE *out);
const char *last_lines(const char *text, size_t lines);

#endif
