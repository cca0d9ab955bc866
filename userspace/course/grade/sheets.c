// SPDX-License-Identifier: GPL-2.0
/* Makes the rows of grades.csv and leaderboard.csv. The CSV writer keeps their text as text. */
#include "course/grade/sheets.h"
#include "course/grade/mark.h"
#include "util/csv.h"
#include "util/outfile.h"
#include "util/strings.h"

#define GRADES	    "grades.csv"
#define LEADERBOARD "leaderboard.csv"

char *flags_text(const struct graded *student, bool sentences)
{
	const char *flag, *separator = "";
	json_t *note;
	struct content text;
	FILE *out = content_stream(&text);

	if (!student->results)
		fputs(sentences ? "the grader failed; see its messages, and run it again" :
				  "ungraded",
		      out);
	json_object_foreach(results_flags(student->results), flag, note) {
		fprintf(out, "%s%s", separator, sentences ? json_string_value(note) : flag);
		separator = sentences ? "; " : " ";
	}
	fclose(out);
	return text.bytes;
}

static void set_flags(json_t *row, const char *column, const struct graded *student, bool sentences)
{
	char *text = flags_text(student, sentences);

	json_object_set_new(row, column, json_string(text));
	free(text);
}

/* The lab may have been worth more or less when a stale student was graded. */
static double max_score(const struct lab *lab, const json_t *results)
{
	double points = 0;
	json_t *test;
	size_t i;

	json_array_foreach(json_object_get(results, "tests"), i, test)
		points += json_number_value(json_object_get(test, "max_score"));
	return results_are_stale(results) ? points : lab->points;
}

/* An ungraded student's cells are empty, never zero. */
static json_t *grade_row(const struct lab *lab, const struct graded *student)
{
	json_t *row = json_pack("{so ss sf}", "id", json_from_bytes(student->id), "score", "",
				"max_score", max_score(lab, student->results));
	json_t *test;
	size_t i;

	json_object_set(row, "score", json_object_get(student->results, "score"));
	set_flags(row, "flags", student, false);
	set_flags(row, "notes", student, true);
	json_array_foreach(json_object_get(student->results, "tests"), i, test) {
		char *column =
			xasprintf("test:%s", json_string_value(json_object_get(test, "name")));

		json_object_set(row, column, json_object_get(test, "score"));
		free(column);
	}
	return row;
}

static json_t *figures_of(const struct graded *student)
{
	return json_object_get(student->results, "leaderboard");
}

/* The first figure ranks. Higher is better here, whichever way it runs. */
static double ranking_value(const struct graded *student)
{
	json_t *figure = json_array_get(figures_of(student), 0);
	double value = json_number_value(json_object_get(figure, "value"));

	return json_object_get(figure, "order") ? -value : value;
}

int graded_by_id(const void *one, const void *other)
{
	return strcmp(((const struct graded *)one)->id, ((const struct graded *)other)->id);
}

static int by_ranking(const void *one, const void *other)
{
	const struct graded *a = one, *b = other;

	return ranking_value(a) != ranking_value(b) ?
		       (ranking_value(a) < ranking_value(b)) -
			       (ranking_value(a) > ranking_value(b)) :
		       graded_by_id(a, b);
}

/* Equals share a rank. Stale figures came from other inputs, so they have none. */
static json_t *leaderboard_rows(const struct graded *class, size_t count)
{
	struct graded *ranked = xcalloc(count, sizeof(*ranked));
	json_t *rows = json_array(), *figure;
	size_t ranked_count = 0, n;

	for (size_t i = 0; i < count; i++)
		if (json_array_size(figures_of(&class[i])) && !results_are_stale(class[i].results))
			ranked[ranked_count++] = class[i];
	qsort(ranked, ranked_count, sizeof(*ranked), by_ranking);
	for (size_t i = 0, rank = 1; i < ranked_count; i++) {
		json_t *row;

		if (i && ranking_value(&ranked[i]) != ranking_value(&ranked[i - 1]))
			rank = i + 1;
		row = json_pack("{sI so}", "rank", (json_int_t)rank, "id",
				json_from_bytes(ranked[i].id));
		json_array_foreach(figures_of(&ranked[i]), n, figure)
			json_object_set(row, json_string_value(json_object_get(figure, "name")),
					json_object_get(figure, "value"));
		json_array_append_new(rows, row);
	}
	free(ranked);
	return rows;
}

/* Releases the rows. */
static int write_sheet(const char *folder, const char *name, json_t *rows, char *why)
{
	char *path = xasprintf("%s/%s", folder, name);
	struct outfile file;
	int error = outfile_open(&file, path, why);

	if (!error) {
		csv_print(rows, file.stream);
		error = outfile_commit(&file, why);
	}
	json_decref(rows);
	free(path);
	return error;
}

static int check_sheet(const char *folder, const char *name, char *why)
{
	char *path = xasprintf("%s/%s", folder, name);
	int error = outfile_check(path, why);

	free(path);
	return error;
}

int sheets_check(const struct lab *lab, const char *folder, char *why)
{
	int error = check_sheet(folder, GRADES, why);

	return error || !lab->leaderboard ? error : check_sheet(folder, LEADERBOARD, why);
}

/* Neither a test's name nor a fixed column needs quoting. */
bool sheets_are_foreign(const struct lab *lab, const char *folder)
{
	char *path = xasprintf("%s/" GRADES, folder), *header = NULL;
	FILE *sheet = is_regular(path) ? fopen(path, "re") : NULL;
	bool foreign = false;
	size_t size = 0;

	if (sheet && getline(&header, &size, sheet) > 0) {
		char *rest = header;

		foreign = !starts_with(header, "id,score,max_score,flags,notes");
		for (const char *column; (column = strsep(&rest, ",\r\n"));)
			foreign |= starts_with(column, "test:") &&
				   !lab_has_test(lab, column + strlen("test:"));
	}
	if (sheet)
		fclose(sheet);
	free(header);
	free(path);
	return foreign;
}

int sheets_write(const struct lab *lab, const struct graded *class, size_t count,
		 const char *folder, char *why)
{
	json_t *rows = json_array();
	int error;

	for (size_t i = 0; i < count; i++)
		json_array_append_new(rows, grade_row(lab, &class[i]));
	error = write_sheet(folder, GRADES, rows, why);
	if (!error && lab->leaderboard)
		error = write_sheet(folder, LEADERBOARD, leaderboard_rows(class, count), why);
	return error;
}
