/* SPDX-License-Identifier: GPL-2.0 */
/* Running the command that is being recorded. */
#ifndef ALLOCLAB_RECORD_CHILD_H
#define ALLOCLAB_RECORD_CHILD_H

#include <sys/types.h>

/*
 * Waits for it to end, even if we are told to stop: the signal is then the command's to act on,
 * so that Ctrl-C still leaves a trace. *status is 126 or 127 if it could not be started.
 */
int child_run(char *const *command, pid_t *pid, int *status, char *why);

#endif
