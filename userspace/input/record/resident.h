/* SPDX-License-Identifier: GPL-2.0 */
/* Tells whether a process got most of its resident memory from somewhere other than malloc. */
#ifndef ALLOCLAB_RECORD_RESIDENT_H
#define ALLOCLAB_RECORD_RESIDENT_H

#include "input/record/processes.h"
#include "input/lines.h"

struct resident {
	const struct log *log;
	struct map sizes; /* of the live blocks, by address */
	u64 live;
	u64 peak;
};

void resident_start(struct resident *check, const struct log *log);
/* Once this is false, no more lines need be counted. */
bool resident_is_unexplained(const struct resident *check);
void resident_count(struct resident *check, const struct line *line);
void resident_finish(struct resident *check, words_t *gaps);

#endif
