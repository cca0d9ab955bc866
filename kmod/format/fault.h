/* SPDX-License-Identifier: GPL-2.0 */
/* The words for a fault that the guard found, for debugfs and for the host alike. */
#ifndef ALLOCLAB_FAULT_H
#define ALLOCLAB_FAULT_H

#include "base/text.h"

/* The most that fault_format() adds, besides what a caller's own name_origin does. */
#define FAULT_TEXT_MAX 384

/* Adds a phrase such as "at line 3" or "by pid 41". */
typedef void name_origin_fn(struct alloclab_origin origin, void *arg, struct text *text);

/*
 * Adds one line, without its newline:
 *
 *   overflow: 4 bytes written at byte 20 of the 20-byte block at offset 16, up to 4 bytes past its
 *   end; allocated at line 1, found at line 2
 *
 * If name_origin is NULL, origins are named by pid and site.
 */
void fault_format(const struct alloclab_fault *fault, name_origin_fn *name_origin, void *arg,
		  struct text *text);

#endif
