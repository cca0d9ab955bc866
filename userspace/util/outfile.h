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
	char *temporary; /* NULL for `-`, /dev/fd/N, a device or a pipe: written directly */
	struct outfile *next;
};

/*
 * Notes a file that this command reads or runs, so that no output replaces it, under any name.
 * What is not a regular file is passed over. The program and its standard input need no call.
 */
void outfile_protect(const char *path);
/* The same for a file, or for every file below a folder. Links are followed. */
void outfile_protect_tree(const char *path);
/*
 * Whether `path` may be written: it is not protected, read-only or being written already. Opening
 * and committing both ask. Call it to refuse before long work, or before removing a file.
 */
int outfile_check(const char *path, char *why);
/* The descriptor that a name such as `-`, /dev/stdout or /dev/fd/3 stands for, or -1. */
int outfile_descriptor(const char *path);

/* The struct must not move until one of the next two is called. */
int outfile_open(struct outfile *file, const char *path, char *why);
/* Reports any earlier write error too. */
int outfile_commit(struct outfile *file, char *why);
/* Does nothing to one that is zeroed, as it is once committed or if it failed to open. */
void outfile_abandon(struct outfile *file);

#endif
