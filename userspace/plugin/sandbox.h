/* SPDX-License-Identifier: GPL-2.0 */
/* A scratch folder, and the processes that build and run a student's code in it. */
#ifndef ALLOCLAB_PLUGIN_SANDBOX_H
#define ALLOCLAB_PLUGIN_SANDBOX_H

#include "util/files.h"
#include "util/scratch.h"

/* Only a machine that has all but stopped reaches this: counted limits come long before. */
#define SANDBOX_SECONDS 120

struct sandbox {
	char *folder;
	bool confined; /* false for a user's own code, which gets a folder and no limits */
	struct scratch outer;
};

int sandbox_open(struct sandbox *sandbox, bool confined, char *why);
/* Removes the folder. Does nothing to a zeroed sandbox. */
void sandbox_close(struct sandbox *sandbox);
DEFINE_FREE(sandbox, struct sandbox, sandbox_close(&_T))

/* `name` is in the folder. */
int sandbox_put(const struct sandbox *sandbox, const char *name, const struct content *content,
		char *why);
int sandbox_copy(const struct sandbox *sandbox, const char *name, const char *path, char *why);
/* The first `limit` bytes of a file, or "" if there is none. The caller frees them. */
char *sandbox_read(const struct sandbox *sandbox, const char *name, size_t limit);

/*
 * These two run a compiler or the like, and put what it printed in *output, which the caller
 * frees. They return -ENOEXEC if it failed, -ETIMEDOUT if it passed the wall-clock limit, and
 * any other error, with `why`, if this machine is at fault.
 */
int sandbox_tool(const struct sandbox *sandbox, const char *const *argv, char **output, char *why);
/* As vm_build_module(). */
int sandbox_kbuild(const struct sandbox *sandbox, const char *kernel, const char *module,
		   const char *const *arguments, char **output, char *why);

/*
 * Starts the student's program, with `channel` as its standard input and output, and `memory`
 * bytes to spare. Its messages go to the file `log`, or if that is NULL to our standard error.
 */
pid_t sandbox_start(const struct sandbox *sandbox, const char *program, int channel,
		    const char *log, u64 memory, char *why);
/* Ends it if it is still running, and gives its wait status. */
int sandbox_stop(pid_t pid);

#endif
