/* SPDX-License-Identifier: GPL-2.0 */
/* The gaps in a trace: messages that say what was not recorded, and why. */
#ifndef ALLOCLAB_RECORD_GAPS_H
#define ALLOCLAB_RECORD_GAPS_H

#include "input/record/processes.h"
#include "util/word_list.h"

/* Each adds its messages to `gaps`, unless they are there already. */
__printf(2, 3) void gaps_add(words_t *gaps, const char *format, ...);
void gaps_of_log(words_t *gaps, const struct log *log);
void gaps_of_exec(words_t *gaps, const struct exec *exec);

/* resident.c: did a process get most of its resident memory from somewhere other than malloc? */
struct resident {
	const struct log *log;
	struct map sizes; /* of the live blocks, by address */
	u64 live;
	u64 peak;
};

/* Takes the next lines of the log. */
void resident_count(struct resident *check, char *text, const char *end);
void resident_finish(struct resident *check, words_t *gaps);

#endif
