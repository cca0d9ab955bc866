/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the generator that `gen:NAME[:key=value,...]` names. */
#ifndef ALLOCLAB_GEN_WORKLOAD_H
#define ALLOCLAB_GEN_WORKLOAD_H

#include "input/gen/generator.h"

bool is_generated(const char *input);
/* Every generator in turn, from index 0; NULL at the end. */
const struct generator *generator_at(size_t index);

int workload_open(const char *input, struct workload **opened, char *why);
void workload_close(struct workload *work);
/* Adds steps until the queue holds at least `wanted`. Returns false once the last is in. */
bool workload_fill(struct workload *work, steps_t *queue, size_t wanted);

#endif
