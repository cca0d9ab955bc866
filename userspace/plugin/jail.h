/* SPDX-License-Identifier: GPL-2.0 */
/* A scratch folder, and the processes that build and run a student's code in it. */
#ifndef ALLOCLAB_LAB_JAIL_H
#define ALLOCLAB_LAB_JAIL_H

#include "util/files.h"
#include "util/scratch.h"

/* Only a machine that has all but stopped reaches this: counted limits come long before. */
#define JAIL_SECONDS 120

struct jail {
	char *folder;
	bool confined; /* false for a user's own code, which gets a folder and no limits */
	struct scratch outer;
};

int jail_open(struct jail *jail, bool confined, char *why);
/* Removes the folder. Does nothing to a zeroed jail. */
void jail_close(struct jail *jail);

/* `name` is in the folder. */
int jail_put(const struct jail *jail, const char *name, const struct content *content, char *why);
int jail_copy(const struct jail *jail, const char *name, const char *path, char *why);
/* The first `limit` bytes of a file, or "" if there is none. The caller frees them. */
char *jail_read(const struct jail *jail, const char *name, size_t limit);

/*
 * These two run a compiler or the like, and put what it printed in *output, which the caller
 * frees. They return -ENOEXEC if it failed, -ETIMEDOUT if it passed the wall-clock limit, and
 * any other error, with `why`, if this machine is at fault.
 */
int jail_tool(const struct jail *jail, const char *const *argv, char **output, char *why);
/* As vm_build_module(). */
int jail_kbuild(const struct jail *jail, const char *kernel, const char *module,
		const char *const *arguments, char **output, char *why);

/*
 * Starts the student's program, with `channel` as its standard input and output, and `memory`
 * bytes to spare. Its messages go to the file `log`, or if that is NULL to our standard error.
 */
pid_t jail_start(const struct jail *jail, const char *program, int channel, const char *log,
		 u64 memory, char *why);
/* Ends it if it is still running, and gives its wait status. */
int jail_stop(pid_t pid);

#endif
