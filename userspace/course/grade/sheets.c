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
	char *text __free(free) = flags_text(student, sentences);

	json_object_set_new(row, column, json_string(text));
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
		char *column __free(free) =
			xasprintf("test:%s", json_string_value(json_object_get(test, "name")));

		json_object_set(row, column, json_object_get(test, "score"));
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
	double a = ranking_value(one), b = ranking_value(other);

	return (a < b) - (a > b) ?: graded_by_id(one, other);
}

/* Equals share a rank. Stale figures came from other inputs, so they have none. */
static json_t *leaderboard_rows(const struct graded *class, size_t count)
{
	struct graded *ranked __free(free) = xcalloc(count, sizeof(*ranked));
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
	return rows;
}

static int write_sheet(const char *folder, const char *name, const json_t *rows, char *why)
{
	char *path __free(free) = xasprintf("%s/%s", folder, name);
	struct outfile file;
	int error = outfile_open(&file, path, why);

	if (error)
		return error;
	csv_print(rows, file.stream);
	return outfile_commit(&file, why);
}

int sheets_check(const struct lab *lab, const char *folder, char *why)
{
	char *grades __free(free) = xasprintf("%s/" GRADES, folder);
	char *board __free(free) = xasprintf("%s/" LEADERBOARD, folder);
	int error = outfile_check(grades, why);

	return error || !lab->leaderboard ? error : outfile_check(board, why);
}

/* Neither a test's name nor a fixed column needs quoting. */
bool sheets_are_foreign(const struct lab *lab, const char *folder)
{
	char *path __free(free) = xasprintf("%s/" GRADES, folder), *header __free(free) = NULL;
	FILE *sheet __free(fclose) = is_regular(path) ? fopen(path, "re") : NULL;
	size_t size = 0;

	if (!sheet || getline(&header, &size, sheet) <= 0)
		return false;
	if (!starts_with(header, "id,score,max_score,flags,notes"))
		return true;
	for (char *rest = header, *column; (column = strsep(&rest, ",\r\n"));)
		if (starts_with(column, "test:") && !lab_has_test(lab, column + strlen("test:")))
			return true;
	return false;
}

int sheets_write(const struct lab *lab, const struct graded *class, size_t count,
		 const char *folder, char *why)
{
	json_auto_t *rows = json_array();
	json_auto_t *board = lab->leaderboard ? leaderboard_rows(class, count) : NULL;
	int error;

	for (size_t i = 0; i < count; i++)
		json_array_append_new(rows, grade_row(lab, &class[i]));
	error = write_sheet(folder, GRADES, rows, why);
	return error || !board ? error : write_sheet(folder, LEADERBOARD, board, why);
}
