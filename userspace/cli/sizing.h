/* SPDX-License-Identifier: GPL-2.0 */
/* Finding an arena that an input fits in, and keeping what is left over out of the figures. */
#ifndef ALLOCLAB_CLI_SIZING_H
#define ALLOCLAB_CLI_SIZING_H

#include "cli/target.h"
#include "run/compare/input.h"
#include "run/figures.h"

#define SIZING_USAGE "64M by default, or more if a recorded trace needs it\n"

/*
 * target_settle() for a command whose INPUTs are argv[optind] on. A guest that it boots has room
 * for them on each -a; or, if there is none, on each of `specs`, which ends with NULL.
 */
void sizing_settle(struct target *target, const char *const *specs, char **argv,
		   const char *output);

/* Whether the arena's size is ours to choose. The input has been opened. */
bool sizing_is_automatic(const struct target *target, const struct input *input);
/* If it is, raises target->size until the input fits on each -a that it can. */
int sizing_fit(struct target *target, struct input *input, char *why);

/*
 * Completes the figures of a run on `spec`. If it lacked memory, they get a size that would do. If
 * the size of its arena changed where its blocks fell, they are measured again.
 */
int sizing_review(const struct target *target, struct input *input, const char *spec,
		  struct figures *figures, char *why);

#endif
