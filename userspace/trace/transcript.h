/* SPDX-License-Identifier: GPL-2.0 */
/* The JSON of `run --steps`. Steps wait in a temporary file, so any number of them fits. */
#ifndef ALLOCLAB_TRACE_TRANSCRIPT_H
#define ALLOCLAB_TRACE_TRANSCRIPT_H

#include "trace/figures.h"

/* `spool` is an empty file, open for update. */
void transcript_add(FILE *spool, const struct outcome *outcome);
/* Writes one object: the members of `summary`, then `free_list` and `steps`. */
int transcript_print(FILE *spool, const json_t *summary, struct alloclab *lab, FILE *out,
		     char *why);

#endif
