/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The variables that bring the library into a program. They are added for each exec, and taken out
 * again before main(), so that a program neither sees them nor can drop them. Nothing here
 * allocates.
 */
#ifndef ALLOCLAB_RECORD_ENVIRONMENT_H
#define ALLOCLAB_RECORD_ENVIRONMENT_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Its value is "TICKET,PATH". */
#define SPOOL_VARIABLE "ALLOCLAB_RECORD"

struct preload {
	const char *library;
	const char *spool;
};

const char *environment_get(char *const *variables, const char *name);

/* The next two build a changed copy of `variables` in `buffer`, of this many pointers. */
size_t environment_size(char *const *variables, const struct preload *preload);
char **environment_add(char *const *variables, const struct preload *preload, uint64_t ticket,
		       char **buffer);
char **environment_remove(char *const *variables, const struct preload *preload, char **buffer);

#pragma GCC visibility pop

#endif
