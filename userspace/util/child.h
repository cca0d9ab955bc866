/* SPDX-License-Identifier: GPL-2.0 */
/* Running the user's command, as `record` and `stat` do. */
#ifndef ALLOCLAB_UTIL_CHILD_H
#define ALLOCLAB_UTIL_CHILD_H

#include <sys/types.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not on every system */

/*
 * Waits for it to end, even if we are told to stop: the signal is then the command's to act on,
 * so that Ctrl-C still leaves a result. Its standard output goes to the descriptor `out`. *status
 * is as a shell gives it, and so 126 or 127 if it could not be started.
 */
int child_run(char *const *command, int out, pid_t *pid, int *status, char *why);

#endif
