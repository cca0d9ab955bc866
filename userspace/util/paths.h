/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the project's own files, in a checkout and once installed, and other programs. */
#ifndef ALLOCLAB_UTIL_PATHS_H
#define ALLOCLAB_UTIL_PATHS_H

/*
 * Where a file is now, given its path in a checkout: "userspace/examples", "docs/labs/buddy.md",
 * "kmod/core", or "build/alloclab" for what make builds. The format is printf's. The result is
 * absolute and the caller frees it; whether the file exists is not checked. Never NULL.
 */
char *project_path(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The path of a program, which the caller frees, or NULL. */
char *find_on_path(const char *name);

#endif
