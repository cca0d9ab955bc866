/* SPDX-License-Identifier: GPL-2.0 */
/* Sentences on what a trace lacks, and why. */
#ifndef ALLOCLAB_RECORD_LACKS_H
#define ALLOCLAB_RECORD_LACKS_H

#include "input/record/processes.h"
#include "util/word_list.h"

/* Each adds its sentences to `lacks`, unless they are there already. */
__printf(2, 3) void lacks_add(words_t *lacks, const char *format, ...);
void lacks_of_log(words_t *lacks, const struct log *log);
void lacks_of_exec(words_t *lacks, const struct exec *exec);

#endif
