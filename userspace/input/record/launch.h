/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a recorded command needs: the spool, and a library that it can load. */
#ifndef ALLOCLAB_RECORD_LAUNCH_H
#define ALLOCLAB_RECORD_LAUNCH_H

#include "input/record/spool.h"
#include "util/scratch.h"

/* The command's own exec bears this. */
#define COMMAND_TICKET 1

struct launch {
	struct scratch scratch;
	char *spool;
	int file;
	struct spool_header *header;
	struct scratch elsewhere; /* for the library, if neither its folder nor ours will do */
	char *library;
};

/* Close it even if this fails. */
int launch_open(struct launch *launch, char *why);
/* As child_run(), with the library preloaded. */
int launch_run(struct launch *launch, char *const *command, pid_t *pid, int *status, char *why);
/* Fails if some process found no room in the spool. */
int launch_check(const struct launch *launch, char *why);
void launch_close(struct launch *launch);

#endif
