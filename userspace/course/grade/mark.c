// SPDX-License-Identifier: GPL-2.0
/* Checks one submission, and words its report as Gradescope's specification asks. */
#include <unistd.h>

#include "base/random.h"
#include "course/check/check.h"
#include "course/grade/copies.h"
#include "course/grade/mark.h"
#include "course/lab/contents.h"
#include "plugin/sandbox.h"
#include "util/paths.h"
#include "util/strings.h"

#define RESULTS_VERSION 1
/* Reading a submission takes moments, unless an archive lies about its size. */
#define GATHER_SECONDS 120

static u64 hash_text(u64 digest, const char *text)
{
	return random_stir(digest, text, strlen(text) + 1);
}

/* Frees `path`. A file that cannot be read is reported by the test that needs it. */
static u64 hash_file(u64 digest, const char *name, char *path)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct content content __free(content) = { 0 };

	if (!read_whole(path, CONTENTS_LIMIT, &content, why))
		digest = random_stir(hash_text(digest, name), content.bytes, content.size);
	free(path);
	return digest;
}

void marking_init(struct marking *marking, const struct lab *lab, u64 key)
{
	u64 digest = hash_file(lab_seed(key, "grade"), "", project_path("build/alloclab"));
	words_t names __free(words) = { 0 };

	lab_list_all(lab, &names);
	for_each_word(name, names.items)
		digest = hash_file(digest, *name, lab_path(lab, *name));
	*marking = (struct marking){ lab, key, digest };
}

static json_t *digest_json(u64 digest)
{
	return json_sprintf("%016llx", digest);
}

static json_t *digest_of(const struct marking *marking, const struct handin *handin)
{
	char *flags __free(free) = must(json_dumps(handin->flags, 0));
	u64 digest = hash_text(marking->digest, flags);

	for (size_t i = 0; marking->lab->files[i]; i++) {
		const struct chosen *file = &handin->files[i];

		digest = random_stir(hash_text(digest, file->path ?: ""), file->content.bytes,
				     file->content.size);
	}
	return digest_json(digest);
}

static json_t *extra(const json_t *results, const char *key)
{
	return json_object_get(json_object_get(results, "extra_data"), key);
}

json_t *results_flags(const json_t *results)
{
	return extra(results, "flags");
}

bool results_timed_out(const json_t *results)
{
	return json_object_get(results_flags(results), "timeout");
}

void results_flag_if_stale(const struct marking *marking, json_t *results)
{
	json_auto_t *digest = digest_json(marking->digest);

	if (!json_equal(extra(results, "marking"), digest))
		json_object_set_new(
			results_flags(results), "stale",
			json_string("graded before the lab or the key or alloclab changed"));
}

bool results_are_stale(const json_t *results)
{
	return json_object_get(results_flags(results), "stale");
}

/* summary_of() names each of the lab's files, whether it was found or not. */
static bool matches_lab(const struct lab *lab, const json_t *results)
{
	const char *summary = json_string_value(json_object_get(results, "output")) ?: "";
	json_t *tests = json_object_get(results, "tests"), *test;
	bool matches = json_array_size(tests);
	size_t i;

	for_each_word(file, lab->files) {
		char *word __free(free) = xasprintf(" %s", *file);

		matches &= !!strstr(summary, word);
	}
	json_array_foreach(tests, i, test)
		matches &=
			lab_has_test(lab, json_string_value(json_object_get(test, "name")) ?: "");
	return matches;
}

/*
 * A lab may be edited between runs, and two may have one name. So the name must agree, and either
 * the title or the files and tests. Results that record no name have only the last to go by.
 */
bool results_are_of(const struct lab *lab, const json_t *results)
{
	json_auto_t *name = json_from_bytes(lab->name);
	const char *title = json_string_value(extra(results, "title"));

	return json_equal(extra(results, "lab") ?: name, name) &&
	       ((title && !strcmp(title, lab->title)) || matches_lab(lab, results));
}

static bool is_up_to_date(const char *path, const json_t *digest)
{
	json_auto_t *old = json_load_file(path, 0, NULL);

	return json_equal(extra(old, "digest"), digest) && !results_timed_out(old);
}

/* What the student is told of the submission as a whole. A suspected copy is not for them. */
static json_t *summary_of(const struct handin *handin)
{
	json_t *note;
	const char *flag;
	struct content text __free(content) = { 0 };
	FILE *out = content_stream(&text);

	for (size_t i = 0; handin->lab->files[i]; i++) {
		char *path = handin->files[i].path;

		if (path) {
			make_printable(path);
			fprintf(out, "Graded %s as %s.\n", path, handin->lab->files[i]);
		}
	}
	json_object_foreach(handin->flags, flag, note)
		if (strcmp(flag, "copy"))
			fprintf(out, "Note: %s.\n", json_string_value(note));
	fclose(out);
	return json_from_bytes(text.bytes);
}

static json_t *test_json(const struct lab_result *result)
{
	return json_pack("{ss sf sf ss so ss}", "name", result->name, "score", result->score,
			 "max_score", result->points, "status",
			 result->symptom ? "failed" : "passed", "output",
			 json_from_bytes(result->output ?: ""), "visibility",
			 result->hidden ? "after_published" : "visible");
}

/* Every format is "text", so that nothing a student printed is taken for HTML. */
static json_t *results_json(const struct marking *marking, const struct handin *handin,
			    const struct lab_report *report, json_t *digest)
{
	json_t *tests = json_array(), *results;
	json_auto_t *board = json_array();

	for (size_t i = 0; i < report->results.count; i++)
		json_array_append_new(tests, test_json(&report->results.items[i]));
	for (size_t i = 0; i < report->figures.count; i++) {
		const struct lab_figure *figure = &report->figures.items[i];

		json_array_append_new(board, json_pack("{ss sf ss*}", "name", figure->name, "value",
						       figure->value, "order",
						       figure->lower_is_better ? "asc" : NULL));
	}
	results = json_pack("{sf so ss ss ss ss so sO* s{si so ss so sO sO}}", "score",
			    report->score, "output", summary_of(handin), "output_format", "text",
			    "test_output_format", "text", "test_name_format", "text",
			    "stdout_visibility", "hidden", "tests", tests, "leaderboard",
			    handin->lab->leaderboard ? board : NULL, "extra_data", "version",
			    RESULTS_VERSION, "lab", json_from_bytes(handin->lab->name), "title",
			    handin->lab->title, "marking", digest_json(marking->digest), "digest",
			    digest, "flags", handin->flags);
	return must(results);
}

/* The checker sees only the chosen files, under the names that the lab knows. */
static int check(const struct marking *marking, const struct handin *handin,
		 struct lab_report *report, char *why)
{
	struct lab_options options = { .key = marking->key, .hidden = true };
	struct sandbox folder __free(sandbox) = { 0 };
	int error = sandbox_open(&folder, false, why);

	for (size_t i = 0; !error && marking->lab->files[i]; i++)
		if (handin->files[i].path)
			error = sandbox_put(&folder, marking->lab->files[i],
					    &handin->files[i].content, why);
	return error ?: lab_check(marking->lab, folder.folder, &options, report, why);
}

static int mark_afresh(const struct marking *marking, struct handin *handin, json_t *digest,
		       const char *path, char *why)
{
	struct lab_report report;
	int error = check(marking, handin, &report, why);
	json_auto_t *results = NULL;
	char *text __free(free) = NULL;

	if (error)
		return error;
	flag_copies(handin);
	for (size_t i = 0; i < report.results.count; i++)
		if (report.results.items[i].symptom == SYMPTOM_TIMEOUT)
			handin_flag(handin, "timeout", "test %s passed the wall-clock limit",
				    report.results.items[i].name);
	results = results_json(marking, handin, &report, digest);
	lab_report_free(&report);
	text = must(json_dumps(results, JSON_INDENT(2) | JSON_REAL_PRECISION(10)));
	return write_whole(path, text, strlen(text), why);
}

int mark_submission(const struct marking *marking, const struct submission *submission,
		    const char *path, char *why)
{
	struct handin handin;
	json_auto_t *digest = NULL;
	int status;

	alarm(GATHER_SECONDS);
	handin_gather(&handin, marking->lab, submission);
	alarm(0);
	digest = digest_of(marking, &handin);
	status = is_up_to_date(path, digest) ? 1 : mark_afresh(marking, &handin, digest, path, why);
	handin_free(&handin);
	return status;
}
