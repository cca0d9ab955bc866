// SPDX-License-Identifier: GPL-2.0
/*
 * A skeleton is its solution, less the parts that these marks enclose, in any kind of comment:
 *
 *   // SOLUTION BEGIN
 *   return take_block(order);
 *   // SKELETON: return NONE;
 *   // SOLUTION END
 */
#include "lab/skeleton.h"

#include "lab/student.h"

#define STAND_IN "SKELETON:"

char *lab_solution(const struct lab *lab, const char *file)
{
	return xasprintf("%s/solution/%s", lab->folder, file);
}

struct part {
	int number; /* of the latest, from 1 */
	bool open;
	bool standing_in;
};

static void convert_line(const char *line, bool switched, struct part *part, FILE *out)
{
	const char *stand_in = strstr(line, STAND_IN);

	if (strstr(line, "SOLUTION BEGIN")) {
		*part = (struct part){ part->number + 1, true };
		if (switched)
			fprintf(out, "if (planted != %d) {\n", part->number);
	} else if (strstr(line, "SOLUTION END")) {
		part->open = false;
		fputs(switched ? "}\n" : "", out);
	} else if (part->open && stand_in) {
		fputs(switched && !part->standing_in ? "} else {\n" : "", out);
		part->standing_in = true;
		stand_in += strlen(STAND_IN);
		fprintf(out, "%.*s%s\n", *stand_in ? (int)strspn(line, " \t") : 0, line,
			stand_in + (*stand_in == ' '));
	} else if (!part->open || switched) {
		fprintf(out, "%s\n", line);
	}
}

static char *convert(const char *path, bool switched, char *why)
{
	struct part part = { 0 };
	struct content source;
	char *text = NULL, *rest, *line;
	size_t size;
	FILE *out;

	if (!student_read(path, path, &source, why)) {
		out = must(open_memstream(&text, &size));
		for (rest = source.bytes; (line = strsep(&rest, "\n")) && (rest || *line);)
			convert_line(line, switched, &part, out);
		fclose(out);
	}
	free(source.bytes);
	if (!part.open)
		return text;
	free(text);
	return explain(why, NULL, "%s: a SOLUTION BEGIN has no SOLUTION END", path);
}

/* A student edition has no solutions, only the skeletons that were made from them. */
char *lab_skeleton(const struct lab *lab, const char *file, char *why)
{
	char *solution = lab_solution(lab, file);
	char *made = xasprintf("%s/skeleton/%s", lab->folder, file);
	char *text = convert(exists(made) && !exists(solution) ? made : solution, false, why);

	free(solution);
	free(made);
	return text;
}

char *lab_switched(const struct lab *lab, const char *file, char *why)
{
	char *solution = lab_solution(lab, file), *text = convert(solution, true, why);

	free(solution);
	return text;
}
