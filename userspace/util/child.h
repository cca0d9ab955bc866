/* SPDX-License-Identifier: GPL-2.0 */
/* Starting other processes, and waiting for them. */
#ifndef ALLOCLAB_UTIL_CHILD_H
#define ALLOCLAB_UTIL_CHILD_H

#include <sys/types.h>

#include "util/word_list.h"

#define CHILD_NO_INPUT	    (-1)
#define STATUS_NOT_RUNNABLE 126
#define STATUS_NOT_FOUND    127

/* The child takes these steps in order, and skips any that is zero. */
struct child {
	const int *streams;	   /* three descriptors, which become its 0, 1 and 2 */
	bool close_others;	   /* even those that are not close-on-exec */
	int (*prepare)(void *arg); /* returns 0, or a negative errno that ends the child */
	int (*run)(void *arg);	   /* runs in place of a program, and returns the exit status */
	const char *const *argv;   /* the program, which is looked for on the PATH */
	void *arg;
};

/* Returns the pid once `run` or the program has started, or else the cause, as a negative errno. */
pid_t child_start(const struct child *child);
/* These two return the wait status. The second sends a signal first. */
int child_wait(pid_t pid);
int child_stop(pid_t pid, int signal_number);
/* What a shell's $? would be, given a wait status or an error from child_start(). */
int shell_status(int status);

/*
 * Runs the user's command, with its standard output on `out`. Signals that tell us to stop are
 * passed on to it, so that Ctrl-C still leaves a result. *status is as a shell gives it.
 */
int child_run(char *const *command, int out, pid_t *pid, int *status, char *why);
/*
 * Runs a script with no input, and collects the lines of its standard output.
 * Returns its status as a shell gives it. If it cannot be started, the user is told why.
 */
int child_read_lines(const char *const *argv, words_t *lines);

#endif
