/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recording the allocations of a program, or of the running kernel, while a command runs.
 *
 * Both set *status to the command's exit status, as a shell gives it, once it has run. The trace is
 * compressed if its name ends in .gz, .bz2, .xz or .zst.
 */
#ifndef ALLOCLAB_RECORD_RECORD_H
#define ALLOCLAB_RECORD_RECORD_H

#include <stdbool.h>

/*
 * Each child process that allocates gets a trace of its own, `output`.PID.
 * Those that outlive the command get a moment to end; with `wait`, until we are interrupted.
 */
int record_program(const char *output, char *const *command, bool wait, int *status, char *why);
/* `layer` is "slab" or "pages". */
int record_kernel(const char *output, const char *layer, char *const *command, int *status,
		  char *why);

/* Boots a guest, and records its kernel. Reports any error, and returns the exit status. */
int record_guest(const char *output, const char *layer, char *const *command);

#endif
