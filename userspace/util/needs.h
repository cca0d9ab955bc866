/* SPDX-License-Identifier: GPL-2.0 */
/* What is installed on this machine, measured against the table in userspace/setup/needs. */
#ifndef ALLOCLAB_UTIL_NEEDS_H
#define ALLOCLAB_UTIL_NEEDS_H

#include "base/text.h"

/* The path of a program, which the caller frees, or NULL. */
char *find_on_path(const char *name);
bool on_path(const char *name);

/* Appends " PACKAGE" to `missing` for each one that `job` lacks. */
int missing_packages(const char *job, const char *arch, struct text *missing, char *why);

#endif
