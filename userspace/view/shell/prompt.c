// SPDX-License-Identifier: GPL-2.0
/* Line editing, history and completion. */
#include "view/shell/prompt.h"

#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

#define HISTORY_LINES 1000

struct prompt {
	struct lines *lines; /* if there is no terminal; otherwise the rest */
	EditLine *editor;
	History *history;
	const char *text;
	completer *complete;
	void *arg;
	char *line;
};

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	interrupted = 1;
}

static struct prompt *prompt_of(EditLine *editor)
{
	struct prompt *prompt;

	el_get(editor, EL_CLIENTDATA, &prompt);
	return prompt;
}

static const char *prompt_text(EditLine *editor)
{
	return prompt_of(editor)->text;
}

/* Keeps the candidates that start with the word, and returns how many letters they all share. */
static size_t narrow(candidates_t *candidates, const char *word, size_t length)
{
	size_t kept = 0, shared = SIZE_MAX;

	for (size_t i = 0; i < candidates->count; i++) {
		char *candidate = candidates->items[i];
		size_t same = 0;

		if (strncmp(candidate, word, length) != 0) {
			free(candidate);
			continue;
		}
		candidates->items[kept++] = candidate;
		while (same < shared && candidate[same] &&
		       candidate[same] == candidates->items[0][same])
			same++;
		shared = same;
	}
	candidates->count = kept;
	return shared;
}

static unsigned char offer(EditLine *editor, candidates_t *candidates, size_t typed, size_t shared)
{
	if (!candidates->count)
		return CC_ERROR;
	if (shared > typed || candidates->count == 1) {
		candidates->items[0][shared] = '\0';
		el_insertstr(editor, candidates->items[0] + typed);
		if (candidates->count == 1)
			el_insertstr(editor, " ");
		return CC_REFRESH;
	}
	putchar('\n');
	for (size_t i = 0; i < candidates->count; i++)
		printf("%s  ", candidates->items[i]);
	putchar('\n');
	return CC_REDISPLAY;
}

static unsigned char complete_word(EditLine *editor, int key)
{
	const LineInfo *line = el_line(editor);
	struct prompt *prompt = prompt_of(editor);
	const char *word = line->cursor;
	candidates_t candidates = { 0 };
	unsigned char action;
	size_t typed;
	char *before;

	while (word > line->buffer && word[-1] != ' ')
		word--;
	typed = line->cursor - word;
	before = must(strndup(line->buffer, word - line->buffer));
	prompt->complete(prompt->arg, before, &candidates);
	action = offer(editor, &candidates, typed, narrow(&candidates, word, typed));
	while (candidates.count)
		free(candidates.items[--candidates.count]);
	free(candidates.items);
	free(before);
	return action;
}

static void start_editor(struct prompt *prompt)
{
	HistEvent event;

	setlocale(LC_CTYPE, "");
	prompt->history = must(history_init());
	history(prompt->history, &event, H_SETSIZE, HISTORY_LINES);
	history(prompt->history, &event, H_SETUNIQUE, 1);
	prompt->editor = must(el_init("alloclab", stdin, stdout, stderr));
	el_set(prompt->editor, EL_CLIENTDATA, prompt);
	el_set(prompt->editor, EL_PROMPT, prompt_text);
	el_set(prompt->editor, EL_EDITOR, "emacs");
	el_set(prompt->editor, EL_SIGNAL, 1);
	el_set(prompt->editor, EL_HIST, history, prompt->history);
	el_set(prompt->editor, EL_ADDFN, "complete", "Complete a word", complete_word);
	el_set(prompt->editor, EL_BIND, "^I", "complete", NULL);
	el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
	el_set(prompt->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
	el_source(prompt->editor, NULL);
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = interrupt }, NULL);
}

int prompt_open(completer *complete, void *arg, struct prompt **opened, char *why)
{
	struct prompt *prompt = xcalloc(1, sizeof(*prompt));
	int error = 0;

	prompt->complete = complete;
	prompt->arg = arg;
	if (isatty(STDIN_FILENO))
		start_editor(prompt);
	else
		error = lines_open("-", &prompt->lines, why);
	if (error)
		free(prompt);
	else
		*opened = prompt;
	return error;
}

void prompt_close(struct prompt *prompt)
{
	if (prompt->editor) {
		el_end(prompt->editor);
		history_end(prompt->history);
	} else {
		lines_close(prompt->lines);
	}
	free(prompt->line);
	free(prompt);
}

bool prompt_is_interactive(const struct prompt *prompt)
{
	return prompt->editor;
}

static int read_typed(struct prompt *prompt, struct line *line)
{
	const char *typed;
	HistEvent event;
	int count;

	do {
		interrupted = 0;
		typed = el_gets(prompt->editor, &count);
		if (!typed)
			putchar('\n');
	} while (!typed && interrupted);
	if (!typed)
		return 0;
	free(prompt->line);
	prompt->line = must(strndup(typed, strcspn(typed, "\r\n")));
	*line = (struct line){ .text = prompt->line, .length = strlen(prompt->line) };
	if (line->length)
		history(prompt->history, &event, H_ENTER, line->text);
	return 1;
}

int prompt_read(struct prompt *prompt, const char *text, struct line *line, char *why)
{
	int found;

	fflush(stdout);
	prompt->text = text;
	if (prompt->editor)
		return read_typed(prompt, line);
	/* The output then reads as the same session would on a screen. */
	found = lines_next(prompt->lines, line, why);
	if (found > 0)
		printf("%s%s\n", text, line->text);
	return found;
}
