// SPDX-License-Identifier: GPL-2.0
/* Line editing, history and completion. */
#include "view/shell/prompt.h"

#include <locale.h>
#include <signal.h>

#define HISTORY_LINES 1000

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

/* How many letters at their start all the words have in common. There is at least one word. */
static size_t shared_length(const words_t *words)
{
	const char *first = words->items[0];
	size_t shared = strlen(first);

	for_each_word(word, words->items) {
		while (strncmp(*word, first, shared) != 0)
			shared--;
	}
	return shared;
}

/* Types as much as the matches agree on; or, if that is nothing new, lists them. */
static unsigned char offer(EditLine *editor, words_t *matches, size_t typed)
{
	size_t shared;

	if (!matches->count)
		return CC_ERROR;
	shared = shared_length(matches);
	if (shared > typed || matches->count == 1) {
		matches->items[0][shared] = '\0';
		el_insertstr(editor, matches->items[0] + typed);
		if (matches->count == 1)
			el_insertstr(editor, " ");
		return CC_REFRESH;
	}
	putchar('\n');
	for_each_word(match, matches->items)
		printf("%s  ", *match);
	putchar('\n');
	return CC_REDISPLAY;
}

static unsigned char complete_word(EditLine *editor, int key)
{
	const LineInfo *line = el_line(editor);
	struct prompt *prompt = prompt_of(editor);
	const char *word = line->cursor;
	words_t candidates __free(words) = { 0 }, matches __free(words) = { 0 };
	char *before __free(free) = NULL;
	size_t typed;

	while (word > line->buffer && word[-1] != ' ')
		word--;
	typed = line->cursor - word;
	before = must(strndup(line->buffer, word - line->buffer));
	prompt->complete(prompt->arg, before, &candidates);
	for_each_word(candidate, candidates.items) {
		if (!strncmp(*candidate, word, typed))
			words_add(&matches, "%s", *candidate);
	}
	return offer(editor, &matches, typed);
}

int prompt_open(struct prompt *prompt, char *why)
{
	HistEvent event;

	if (!isatty(STDIN_FILENO))
		return lines_open("-", &prompt->lines, why);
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
	return 0;
}

void prompt_close(struct prompt *prompt)
{
	if (prompt->editor) {
		el_end(prompt->editor);
		history_end(prompt->history);
	}
	lines_close(prompt->lines);
	free(prompt->line);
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
