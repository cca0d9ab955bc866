// SPDX-License-Identifier: GPL-2.0
/* Shrinking a failing script: try it without one half, then without one quarter, and so on. */
#include "course/check/steps.h"

/* Work is counted in steps. Starting a runner takes as long as 250, and so do 25,000 loads. */
#define BUDGET	     60000
#define STEPS_A_TRY  250
#define LOADS_A_STEP 100

struct shrinking {
	struct steps *best;
	struct steps trial;
	still_fails *fails;
	void *arg;
	u64 spent;
};

bool is_worth_shrinking(enum symptom symptom)
{
	return symptom != SYMPTOM_TIMEOUT && symptom != SYMPTOM_TOO_COSTLY &&
	       symptom != SYMPTOM_HIDDEN_STATE;
}

/* Leaves out a range of steps, or all the steps on a range of names. */
static bool try_without(struct shrinking *shrinking, bool by_name, size_t from, size_t end)
{
	struct steps *trial = &shrinking->trial, old = *shrinking->best;
	u64 cost;
	bool fails;

	trial->count = 0;
	for (size_t i = 0; i < old.count; i++) {
		size_t key = by_name ? old.items[i].name : i;

		if (key < from || key >= end)
			*vector_push(trial) = old.items[i];
	}
	steps_tidy(trial);
	fails = shrinking->fails(trial, shrinking->arg, &cost);
	shrinking->spent += STEPS_A_TRY + trial->count + cost / LOADS_A_STEP;
	if (!fails)
		return false;
	*shrinking->best = *trial;
	*trial = old;
	return true;
}

static size_t extent(const struct shrinking *shrinking, bool by_name)
{
	return by_name ? steps_names(shrinking->best) : shrinking->best->count;
}

static void pass(struct shrinking *shrinking, bool by_name, size_t width)
{
	for (size_t at = 0; at < extent(shrinking, by_name) && shrinking->spent < BUDGET;)
		if (!try_without(shrinking, by_name, at, at + width))
			at += width;
}

void steps_shrink(struct steps *steps, still_fails *fails, void *arg)
{
	struct shrinking shrinking = { .best = steps, .fails = fails, .arg = arg };
	size_t before;

	do {
		before = steps->count;
		for (size_t width = steps_names(steps) / 2; width; width /= 2)
			pass(&shrinking, true, width);
		pass(&shrinking, false, 1);
	} while (steps->count < before);
	free(shrinking.trial.items);
}
