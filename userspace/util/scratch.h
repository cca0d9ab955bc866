/* SPDX-License-Identifier: GPL-2.0 */
/* A private folder for temporary files. It goes however the program ends, even by SIGKILL. */
#ifndef ALLOCLAB_UTIL_SCRATCH_H
#define ALLOCLAB_UTIL_SCRATCH_H

#include <sys/types.h>

struct scratch {
	char *folder;  /* absolute */
	pid_t cleaner; /* a process that removes it once `pipe` closes */
	int pipe;
};

/* Its path is `prefix` and six more letters; or, for NULL, one under TMPDIR. */
int scratch_open(struct scratch *scratch, const char *prefix, char *why);
/* Removes the folder now. Does nothing to one that is zeroed, or failed to open. */
void scratch_close(struct scratch *scratch);

#endif
