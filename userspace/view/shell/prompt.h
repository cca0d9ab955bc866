/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the user's lines: through libedit from a terminal, and echoed from a pipe or a file. */
#ifndef ALLOCLAB_VIEW_SHELL_PROMPT_H
#define ALLOCLAB_VIEW_SHELL_PROMPT_H

#include "input/lines.h"
#include "util/word_list.h"

/* Adds each word that may follow `before`, the line up to the word being typed. */
typedef void completer(void *arg, const char *before, words_t *candidates);

struct prompt;

int prompt_open(completer *complete, void *arg, struct prompt **opened, char *why);
void prompt_close(struct prompt *prompt);
bool prompt_is_interactive(const struct prompt *prompt);

/* Like lines_next(). Ctrl-C drops the line being typed, and nothing else. */
int prompt_read(struct prompt *prompt, const char *text, struct line *line, char *why);

#endif
