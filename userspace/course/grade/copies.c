// SPDX-License-Identifier: GPL-2.0
/*
 * A text is taken as the set of all its runs of a dozen tokens. Comments, spacing and braces are no
 * tokens, and all names count as one, so renaming, reformatting and moving functions about change
 * next to nothing. Runs that the skeleton has too were given to every student, and prove nothing.
 */
#include "course/grade/copies.h"

#include <math.h>

#include "base/random.h"
#include "plugin/student.h"

#define RUN 12
/* With fewer runs than this, there are too few ways to write the answer. */
#define MIN_RUNS      60
#define FLAGGED_SHARE 0.7

static const char *skip_filler(const char *at)
{
	for (;;) {
		at += strspn(at, " \t\r\n\f\v{}\\");
		if (!strncmp(at, "//", 2) || !strncmp(at, "# ", 2))
			at += strcspn(at, "\r\n");
		else if (!strncmp(at, "/*", 2))
			at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
		else
			return at;
	}
}

/* Moves past one token, and returns a number for it. */
static u64 take_token(const char **at)
{
	static const char *const keywords[] = { "if",	    "else",   "for",  "while",
						"do",	    "switch", "case", "break",
						"continue", "return", "goto" };
	const char *start = *at;
	size_t length = 0;

	while (isalnum((u8)start[length]) || start[length] == '_')
		length++;
	*at += length ?: 1;
	if (!length)
		return (u8)*start;
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (word_is(start, length, keywords[i]))
			return 256 + i;
	return isdigit((u8)*start) ? '0' : 'x';
}

static struct map runs_of(const char *text)
{
	struct map runs = MAP_OF(bool);
	u16 window[RUN] = { 0 };

	for (size_t count = 1; *(text = skip_filler(text)); count++) {
		memmove(window, window + 1, sizeof(window) - sizeof(*window));
		window[RUN - 1] = take_token(&text);
		if (count >= RUN)
			xmap_insert(&runs, random_stir(0, window, sizeof(window)) >> 1);
	}
	return runs;
}

double copied_share(const char *text, const char *solution, const char *skeleton)
{
	struct map handed = runs_of(text), solved = runs_of(solution), given = runs_of(skeleton);
	u64 cursor = 0, run, distinctive = 0, shared = 0;

	while (map_next(&solved, &cursor, &run)) {
		if (!map_find(&given, run)) {
			distinctive++;
			shared += map_find(&handed, run) != NULL;
		}
	}
	map_destroy(&handed);
	map_destroy(&solved);
	map_destroy(&given);
	return distinctive >= MIN_RUNS ? (double)shared / distinctive : 0;
}

static double share_of(const struct lab *lab, const char *file, const char *text,
		       const char *skeleton)
{
	char *path __free(free) = lab_solution(lab, file), why[ALLOCLAB_MESSAGE_MAX];
	struct content solution __free(content) = { 0 };

	if (read_whole(path, SOURCE_LIMIT, &solution, why))
		return 0;
	return copied_share(text, solution.bytes, skeleton);
}

static void flag_file(struct handin *handin, const char *file, const char *text)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	char *skeleton __free(free) = lab_skeleton(handin->lab, file, why) ?: xstrdup("");
	double most = share_of(handin->lab, file, text, skeleton);
	words_t shipped __free(words) = { 0 };

	lab_names(&shipped, why);
	for_each_word(name, shipped.items) {
		struct lab lab __free(loaded_lab) = { 0 };

		if (!lab_load(&lab, *name, why))
			most = fmax(most, share_of(&lab, file, text, skeleton));
	}
	if (most >= FLAGGED_SHARE)
		handin_flag(handin, "copy", "%s has %.0f%% of the reference solution", file,
			    100 * most);
}

void flag_copies(struct handin *handin)
{
	for (size_t i = 0; handin->lab->files[i]; i++)
		if (handin->files[i].path)
			flag_file(handin, handin->lab->files[i], handin->files[i].content.bytes);
}
