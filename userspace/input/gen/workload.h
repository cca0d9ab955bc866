/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the generator that `gen:NAME[:key=value,...]` names. */
#ifndef ALLOCLAB_GEN_WORKLOAD_H
#define ALLOCLAB_GEN_WORKLOAD_H

#include "input/gen/generator.h"

struct generation;

bool is_generated(const char *input);
/* Every generator in turn, from index 0; NULL at the end. */
const struct generator *generator_at(size_t index);

int generation_open(const char *input, struct generation **opened, char *why);
void generation_close(struct generation *generation);
/* Adds steps until the queue holds at least `wanted`. Returns false once the last is in. */
bool generation_fill(struct generation *generation, steps_t *queue, size_t wanted);

bool generation_makes_objects(const struct generation *generation);
/* Every name so far is below this. */
u32 generation_names(const struct generation *generation);
double generation_progress(const struct generation *generation);

#endif
