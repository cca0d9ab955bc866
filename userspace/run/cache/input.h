/* SPDX-License-Identifier: GPL-2.0 */
/* Accesses from a file: a Lackey trace, or a list of addresses. */
#ifndef ALLOCLAB_CACHE_INPUT_H
#define ALLOCLAB_CACHE_INPUT_H

#include "run/cache/hierarchy.h"
#include "input/lines.h"

/* Sends every access to the hierarchy, and leaves hierarchy_finish() to the caller. */
int accesses_read(struct lines *lines, struct hierarchy *hierarchy, char *why);

#endif
