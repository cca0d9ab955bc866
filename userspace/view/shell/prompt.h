/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the user's lines: through libedit from a terminal, and echoed from a pipe or a file. */
#ifndef ALLOCLAB_VIEW_SHELL_PROMPT_H
#define ALLOCLAB_VIEW_SHELL_PROMPT_H

#include <histedit.h>

#include "input/lines.h"
#include "util/word_list.h"

/* Adds each word that may follow `before`, the line up to the word being typed. */
typedef void completer(void *arg, const char *before, words_t *candidates);

/* Starts zeroed but for `complete` and `arg`, and must not move once it is open. */
struct prompt {
	completer *complete;
	void *arg;
	struct lines *lines; /* if there is no terminal; otherwise the rest */
	EditLine *editor;
	History *history;
	const char *text;
	char *line;
};

int prompt_open(struct prompt *prompt, char *why);
void prompt_close(struct prompt *prompt);

/* Like lines_next(). Ctrl-C drops the line being typed, and nothing else. */
int prompt_read(struct prompt *prompt, const char *text, struct line *line, char *why);

#endif
