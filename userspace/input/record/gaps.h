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

#endif
