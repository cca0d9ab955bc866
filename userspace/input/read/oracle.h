/* SPDX-License-Identifier: GPL-2.0 */
/* Rewrites a collector's program for a manual allocator, as a perfect programmer would. */
#ifndef ALLOCLAB_TRACE_ORACLE_H
#define ALLOCLAB_TRACE_ORACLE_H

#include "input/step.h"

struct oracle;

/* `name` is the input's, for messages, and must outlive the oracle. */
struct oracle *oracle_new(const char *name);
void oracle_free(struct oracle *oracle);

/* Gives it more of the program. Call this only when there is nothing to take. */
int oracle_feed(struct oracle *oracle, const steps_t *steps, bool last, char *why);
/* Points to at most `most` rewritten steps, and returns how many. */
int oracle_take(struct oracle *oracle, const struct step **steps, size_t most);
u32 oracle_names(const struct oracle *oracle);

#endif
