// SPDX-License-Identifier: GPL-2.0
/* Tells markers from other lines, and from comments that were meant to be markers. */
#include "course/lab/markers.h"

#define BEGIN	 "SOLUTION BEGIN"
#define END	 "SOLUTION END"
#define SKELETON "SKELETON:"

#define COMMENT_SIGNS "/*#;%<!-"

/* Equal but for case and one slip: a letter added, dropped, changed or swapped with the next. */
static bool is_near(const char *word, const char *wanted)
{
	while (*word && tolower((u8)*word) == *wanted)
		word++, wanted++;
	if (!*word || !*wanted)
		return strlen(word) + strlen(wanted) <= 1;
	return !strcasecmp(word + 1, wanted) || !strcasecmp(word, wanted + 1) ||
	       !strcasecmp(word + 1, wanted + 1) ||
	       (tolower((u8)word[0]) == wanted[1] && tolower((u8)word[1]) == wanted[0] &&
		!strcasecmp(word + 2, wanted + 2));
}

/* The line from where a comment or a directive starts, or NULL. */
static const char *comment_in(const char *line)
{
	const char *first = line + strspn(line, " \t");

	/* A star may also start a statement. */
	if (strspn(first, COMMENT_SIGNS) && (*first != '*' || !isalpha((u8)first[1])))
		return first;
	return strstr(line, "//") ?: strstr(line, "/*") ?: strstr(line, " # ");
}

/* A space parts the words of BEGIN_SOLUTION and of BeginSolution too. The caller frees it. */
static char *words_in(const char *text)
{
	char *words = xcalloc(strlen(text) + 1, 2), *to = words;

	for (; *text; text++) {
		*to++ = isalpha((u8)*text) ? *text : ' ';
		if (islower((u8)text[0]) && isupper((u8)text[1]))
			*to++ = ' ';
	}
	return words;
}

static bool is_boundary(const char *word)
{
	return is_near(word, "begin") || is_near(word, "start") || !strcasecmp(word, "stop") ||
	       !strcasecmp(word, "end") || !strcasecmp(word, "ends");
}

/* A sentence about the solution is no marker, so only a few words or capitals count. */
static bool resembles_marker(const char *comment)
{
	char *words __free(free) = words_in(comment), *rest;
	bool named = false, capitals = false, boundary = false;
	int count = 0;

	for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		if (is_near(word, "solution") || !strcasecmp(word, "soln")) {
			named = true;
			capitals |= isupper((u8)word[1]);
		}
		if (!strcasecmp(word, "beginsolution") || !strcasecmp(word, "solutionbegin"))
			named = boundary = true;
		boundary |= is_boundary(word);
		count++;
	}
	return boundary ? named && (capitals || count <= 4) : capitals && count <= 2;
}

enum marker marker_of(const char *line)
{
	const char *comment = comment_in(line);

	if (strstr(line, BEGIN))
		return MARKER_BEGIN;
	if (strstr(line, END))
		return MARKER_END;
	if (strstr(line, SKELETON))
		return MARKER_SKELETON;
	return comment && resembles_marker(comment) ? MARKER_MISSPELT : MARKER_NONE;
}

/* What closes the comment that holds the marker. A comment inside the text keeps its own. */
static const char *find_closer(const char *line, const char *text, size_t *length)
{
	static const char *const brackets[][2] = { { "/*", "*/" }, { "<!--", "-->" } };

	for (size_t i = 0; i < ARRAY_SIZE(brackets); i++) {
		const char *opener = strstr(line, brackets[i][0]);
		const char *inner = strstr(text, brackets[i][0]);
		const char *closer = strstr(text, brackets[i][1]);

		*length = strlen(brackets[i][1]);
		if (opener && opener < text && closer && (!inner || inner > closer))
			return closer;
	}
	*length = 0;
	return text + strlen(text);
}

void marker_print_skeleton(const char *line, FILE *out)
{
	const char *text = strstr(line, SKELETON) + strlen(SKELETON), *closer, *end;
	size_t length;

	text += *text == ' ';
	end = closer = find_closer(line, text, &length);
	while (length && end > text && end[-1] == ' ')
		end--;
	fprintf(out, "%.*s%.*s%s\n", end > text ? (int)strspn(line, " \t") : 0, line,
		(int)(end - text), text, closer + length);
}

bool has_marked_part(const struct content *content)
{
	const char *start = content->bytes, *end = start + content->size;

	for (const char *at = start; (at = memmem(at, end - at, BEGIN, strlen(BEGIN))); at++) {
		const char *before = at;

		while (before > start && strchr(COMMENT_SIGNS " \t", before[-1]))
			before--;
		if (before == start || before[-1] == '\n')
			return true;
	}
	return false;
}
