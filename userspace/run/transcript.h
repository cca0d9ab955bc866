/* SPDX-License-Identifier: GPL-2.0 */
/* The JSON of `run --steps`. Each step is written as it happens, so any number of them fits. */
#ifndef ALLOCLAB_RUN_TRANSCRIPT_H
#define ALLOCLAB_RUN_TRANSCRIPT_H

#include "run/figures.h"

struct transcript {
	FILE *out;
	const char *separator; /* before the next item of an array */
};

/* Between them these write one object: `steps`, `free_list`, then the members of `summary`. */
struct transcript transcript_start(FILE *out);
void transcript_add(struct transcript *transcript, const struct outcome *outcome);
int transcript_end(struct transcript *transcript, const json_t *summary, struct alloclab *lab,
		   char *why);

#endif
