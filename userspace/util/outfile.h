/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An output file that appears whole or not at all. It is written under a temporary name, which is
 * removed if the writing fails, or if the program exits or is interrupted first.
 */
#ifndef ALLOCLAB_UTIL_OUTFILE_H
#define ALLOCLAB_UTIL_OUTFILE_H

#include <stdio.h>

struct outfile {
	FILE *stream;
	char *path;
	char *temporary; /* NULL for `-`, a device or a pipe, which are written directly */
	struct outfile *next;
};

/* The struct must not move until one of the other two is called. */
int outfile_open(struct outfile *file, const char *path, char *why);
/* Reports any earlier write error too. */
int outfile_commit(struct outfile *file, char *why);
void outfile_abandon(struct outfile *file);

#endif
