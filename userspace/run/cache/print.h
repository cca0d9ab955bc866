/* SPDX-License-Identifier: GPL-2.0 */
/* A simulation's steps and results, as text and as JSON. */
#ifndef ALLOCLAB_CACHE_PRINT_H
#define ALLOCLAB_CACHE_PRINT_H

#include <jansson.h>

#include "run/cache/hierarchy.h"

/* Starts zeroed but for `out`. */
struct step_table {
	FILE *out;
	u64 accesses;
};

/* A level.observe, whose `arg` is a step_table: prints a row for each block. */
void cache_print_step(const struct level_step *step, void *arg);

typedef VECTOR(char) outcome_string;

/* A level.observe, whose `arg` is an outcome_string: appends H or M for each access. */
void cache_note_outcome(const struct level_step *step, void *arg);

void cache_print_totals(const struct hierarchy *hierarchy, FILE *out);
json_t *cache_totals_json(const struct hierarchy *hierarchy);

#endif
