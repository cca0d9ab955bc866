// SPDX-License-Identifier: GPL-2.0
/*
 * A skeleton is its solution, less each part from a `SOLUTION BEGIN` comment to a `SOLUTION END`.
 * The rest of any `SKELETON:` comment in a part takes the part's place.
 *
 * A slip in the markers would hand out the solution, so whatever is in doubt is an error.
 */
#include "course/lab/lab.h"
#include "course/lab/markers.h"
#include "plugin/student.h"
#include "util/strings.h"

enum form { FORM_SKELETON, FORM_SWITCHED, FORM_SOLVED };

struct part {
	int number; /* of the latest, from 1 */
	int line;   /* where it began, or 0 once it has ended */
	bool standing_in;
};

char *lab_solution(const struct lab *lab, const char *file)
{
	return xasprintf("%s/solution/%s", lab->folder, file);
}

char *lab_source_name(const struct lab *lab, const char *file)
{
	char *solution __free(free) = lab_solution(lab, file);
	char *made __free(free) = xasprintf("%s/skeleton/%s", lab->folder, file);

	return xasprintf("%s/%s", exists(made) && !exists(solution) ? "skeleton" : "solution",
			 file);
}

static const char *find_mistake(enum marker marker, const struct part *part)
{
	if (marker == MARKER_MISSPELT)
		return "this looks like a marker; write SOLUTION BEGIN or SOLUTION END, or reword it";
	if (marker == MARKER_BEGIN && part->line)
		return "the part before this SOLUTION BEGIN has no SOLUTION END";
	if (marker == MARKER_END && !part->line)
		return "this SOLUTION END has no SOLUTION BEGIN";
	if (marker == MARKER_SKELETON && !part->line)
		return "this SKELETON: is not between a SOLUTION BEGIN and a SOLUTION END";
	return NULL;
}

static void convert_line(const char *line, enum marker marker, int number, enum form form,
			 struct part *part, FILE *out)
{
	bool switched = form == FORM_SWITCHED;

	switch (marker) {
	case MARKER_BEGIN:
		*part = (struct part){ part->number + 1, number };
		if (switched)
			fprintf(out, "if (planted != %d) {\n", part->number);
		break;
	case MARKER_END:
		part->line = 0;
		fputs(switched ? "}\n" : "", out);
		break;
	case MARKER_SKELETON:
		fputs(switched && !part->standing_in ? "} else {\n" : "", out);
		part->standing_in = true;
		if (form != FORM_SOLVED)
			marker_print_skeleton(line, out);
		break;
	default:
		if (!part->line || form != FORM_SKELETON)
			fprintf(out, "%s\n", line);
	}
}

static char *convert(const char *path, enum form form, char *why)
{
	struct content source __free(content) = { 0 }, text __free(content) = { 0 };
	const char *mistake = NULL;
	struct part part = { 0 };
	char *rest, *line;
	int number = 0;
	FILE *out;

	if (student_read(path, path, &source, why))
		return NULL;
	out = content_stream(&text);
	for (rest = source.bytes; !mistake && (line = strsep(&rest, "\n")) && (rest || *line);) {
		enum marker marker = marker_of(line);

		if (form == FORM_SKELETON)
			mistake = find_mistake(marker, &part);
		convert_line(line, marker, ++number, form, &part, out);
	}
	fclose(out);
	if (!mistake && !part.line)
		return xstrdup(text.bytes);
	return explain(why, NULL, "%s:%d: %s", path, mistake ? number : part.line,
		       mistake ?: "this SOLUTION BEGIN has no SOLUTION END");
}

/* Passes over spaces and comments. Every line ends in a newline. */
static const char *next_code(const char *at, bool is_c)
{
	for (;;) {
		while (isspace((u8)*at))
			at++;
		if (starts_with(at, is_c ? "//" : "# "))
			at = strchr(at, '\n');
		else if (is_c && starts_with(at, "/*") && strstr(at + 2, "*/"))
			at = strstr(at + 2, "*/") + 2;
		else
			return at;
	}
}

static bool same_code(const char *one, const char *other, bool is_c)
{
	while (*(one = next_code(one, is_c)) == *(other = next_code(other, is_c)) && *one)
		one++, other++;
	return *one == *other;
}

char *lab_skeleton(const struct lab *lab, const char *file, char *why)
{
	char *name __free(free) = lab_source_name(lab, file);
	char *path __free(free) = xasprintf("%s/%s", lab->folder, name);
	char *text = convert(path, FORM_SKELETON, why), *solved __free(free) = NULL;

	if (text && starts_with(name, "solution/"))
		solved = convert(path, FORM_SOLVED, why);
	if (!solved || !same_code(text, solved, ends_with(file, ".c") || ends_with(file, ".h")))
		return text;
	free(text);
	return explain(
		why, NULL,
		"%s: its skeleton would be the solution; put what students write between a SOLUTION BEGIN comment and a SOLUTION END",
		path);
}

char *lab_switched(const struct lab *lab, const char *file, char *why)
{
	char *solution __free(free) = lab_solution(lab, file);

	return convert(solution, FORM_SWITCHED, why);
}
