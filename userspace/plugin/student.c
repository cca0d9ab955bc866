// SPDX-License-Identifier: GPL-2.0
/* Reading a file that a student wrote, and the rule on what it may include. */
#include "plugin/student.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

int student_read(const char *path, const char *shown, struct content *source, char *why)
{
	int error = read_whole(path, SOURCE_LIMIT, source, why);
	const char *from = source->bytes;
	char *to = source->bytes;

	if (error == -EFBIG)
		return explain(why, error, "%s: longer than the limit of %u bytes", shown,
			       SOURCE_LIMIT);
	if (error)
		return explain(why, error, "%s: %s", shown,
			       error == -EINVAL ? "not a regular file" : strerror(-error));
	if (strlen(from) != source->size)
		return explain(why, -EINVAL, "%s: not plain text; save it as UTF-8", shown);
	if (!strncmp(from, "\xef\xbb\xbf", 3))
		from += 3;
	for (; *from; from++)
		if (*from != '\r' || from[1] != '\n')
			*to++ = *from == '\r' ? '\n' : *from;
	*to = '\0';
	source->size = to - source->bytes;
	return 0;
}

/* A copy in which continued lines are joined, as the preprocessor does first. */
static char *spliced(const char *from)
{
	char *copy = xstrdup(from), *to = copy;

	while (*from) {
		size_t blanks = *from == '\\' ? strspn(from + 1, " \t\f\v") : 0;

		if (*from == '\\' && from[1 + blanks] == '\n')
			from += 2 + blanks;
		else
			*to++ = *from++;
	}
	*to = '\0';
	return copy;
}

static const char *skip_blanks(const char *at)
{
	for (;;) {
		const char *end;

		at += strspn(at, " \t\f\v");
		end = strncmp(at, "/*", 2) ? NULL : strstr(at + 2, "*/");
		if (!end)
			return at;
		at = end + 2;
	}
}

static bool may_include(const char *at, const char *header)
{
	size_t length = *at == '"' || *at == '<' ? strspn(++at, NAME_LETTERS "/.-") : 0;

	if (length < 3 || at[length] != (at[-1] == '<' ? '>' : '"'))
		return false;
	if (header)
		return length == strlen(header) && !strncmp(at, header, length);
	return *at != '/' && !memmem(at, length, "..", 2) && !strncmp(at + length - 2, ".h", 2);
}

/* `at` follows a #. A #line is refused too, since compilers quote from the file that it names. */
static bool may_direct(const char *at, const char *header)
{
	static const char *const refused[] = { "include_next", "import", "embed", "line" };
	size_t length = strspn(at = skip_blanks(at), NAME_LETTERS);
	const char *rest = skip_blanks(at + length);

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		if (word_is(at, length, refused[i]))
			return false;
	if (word_is(at, length, "include"))
		return may_include(rest, header);
	return !isdigit((u8)*at) || *rest != '"';
}

/* Without parsing: a directive can only begin a line, or follow a comment. */
int student_check_includes(const struct content *source, const char *shown, const char *header,
			   char *why)
{
	char *text __free(free) = spliced(source->bytes);

	for (const char *at = text; *at; at++) {
		const char *mark;

		if (at > text && at[-1] != '\n' && (at < text + 2 || strncmp(at - 2, "*/", 2)))
			continue;
		mark = at + strspn(at, " \t\f\v");
		if ((*mark == '#' && !may_direct(mark + 1, header)) ||
		    (!strncmp(mark, "%:", 2) && !may_direct(mark + 2, header)))
			return explain(why, -EPERM, "%s: `%.*s` is refused: it may include only %s",
				       shown, (int)min_t(u64, strcspn(mark, "\n"), 60), mark,
				       header ?: "headers, by their usual names");
	}
	return 0;
}
