/* SPDX-License-Identifier: GPL-2.0 */
/* A test's steps: making them, writing them as a script, and shrinking them. */
#ifndef ALLOCLAB_CHECK_STEPS_H
#define ALLOCLAB_CHECK_STEPS_H

#include "course/check/check.h"
#include "input/step.h"

/*
 * Each block has a name of its own, and a step on a name that is not live does nothing. So any
 * choice from the steps is a good script too, which is what makes them easy to shrink.
 */
struct steps {
	struct step *items;
	size_t count;
	size_t capacity;
};

int steps_load(const struct lab *lab, const struct test *test, u64 seed, struct steps *steps,
	       char *why);
/* One more than the largest name. */
u32 steps_names(const struct steps *steps);
/* Drops the steps that do nothing, and numbers the names from 0. */
void steps_tidy(struct steps *steps);
/* As a line of a script. */
void step_print(const struct step *step, FILE *out);

/* False for a symptom that a short script would not show again, or would take too long to. */
bool is_worth_shrinking(enum symptom symptom);
/*
 * Whether the steps still fail in the same way. It may cut off those after the failure, and gives
 * the loads and stores that they took.
 */
typedef bool still_fails(struct steps *steps, void *arg, u64 *cost);
/* Takes away steps until all are needed, or a counted budget of work is spent. */
void steps_shrink(struct steps *steps, still_fails *fails, void *arg);

#endif
