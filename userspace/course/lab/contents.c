// SPDX-License-Identifier: GPL-2.0
/* Lists the files that a lab declares, and decides whether students may have one. */
#include "course/lab/contents.h"

#include "course/lab/markers.h"
#include "util/strings.h"

static void add_name(words_t *names, const char *name)
{
	if (!words_have(names, name))
		words_add(names, "%s", name);
}

static bool lab_has(const struct lab *lab, const char *name)
{
	char *path __free(free) = lab_path(lab, name);

	return exists(path);
}

char *lab_handout(const struct lab *lab)
{
	char *shipped __free(free) = xasprintf("docs/labs/%s.md", lab->name);

	if (lab_has(lab, "handout.md"))
		return xstrdup("handout.md");
	return lab_has(lab, shipped) ? xstrdup(shipped) : NULL;
}

/* Of a build's words, one with no slash is the student's file, and one with a dash is a flag. */
static void list_test(const struct test *test, const json_t *builds, words_t *names)
{
	if (test->input && !starts_with(test->input, "gen:"))
		add_name(names, test->input);
	for (size_t i = 0; i < json_array_size(test->needs); i++) {
		const json_t *words =
			json_object_get(builds, json_string_value(json_array_get(test->needs, i)));

		for (size_t n = 0; n < json_array_size(words); n++) {
			const char *word = json_string_value(json_array_get(words, n)) ?: "";

			if (*word != '-' && strchr(word, '/'))
				add_name(names, word);
		}
	}
}

void lab_list_public(const struct lab *lab, words_t *names)
{
	char *handout __free(free) = lab_handout(lab);

	if (handout)
		add_name(names, handout);
	for_each_word(name, lab->given)
		add_name(names, *name);
	if (lab->kernel)
		add_name(names, "harness/tests.sh");
	for (size_t i = 0; i < lab->tests.count; i++)
		if (!lab->tests.items[i].hidden)
			list_test(&lab->tests.items[i], json_object_get(lab->visible, "builds"),
				  names);
}

void lab_list_all(const struct lab *lab, words_t *names)
{
	add_name(names, "lab.json");
	if (lab_has(lab, LAB_HIDDEN_TESTS))
		add_name(names, LAB_HIDDEN_TESTS);
	lab_list_public(lab, names);
	for_each_word(file, lab->files) {
		char *name __free(free) = lab_source_name(lab, *file);

		/* A lab can grade with no solution. */
		if (lab_has(lab, name))
			add_name(names, name);
	}
	for (size_t i = 0; i < lab->tests.count; i++)
		list_test(&lab->tests.items[i], json_object_get(lab->data, "builds"), names);
}

/* A link that keeps the file's name shares a file between labs. Any other could hide anything. */
int read_public(const char *path, struct content *content, char *why)
{
	char *target __free(free) = realpath(path, NULL);
	int error = read_whole(path, CONTENTS_LIMIT, content, why);

	if (!error && target && strcmp(base_name(target), base_name(path)))
		return explain(why, -EPERM,
			       "%s is a link to %s; if students may have that, put a copy there",
			       path, target);
	if (!error && has_marked_part(content))
		return explain(why, -EPERM, "%s holds a solution, so students cannot have it",
			       path);
	return error;
}

static bool is_secret(const struct lab *lab, const char *path)
{
	char *hidden __free(free) = xasprintf("%s/hidden", lab->folder);
	char *at __free(free) = realpath(path, NULL);

	for (char *slash; at && (slash = strrchr(at, '/')); *slash = '\0')
		if (same_file(at, hidden))
			return true;
	for_each_word(file, lab->files) {
		char *solution __free(free) = lab_solution(lab, *file);

		if (same_file(path, solution))
			return true;
	}
	return false;
}

int lab_read_public(const struct lab *lab, const char *name, struct content *content, char *why)
{
	char *path __free(free) = lab_path(lab, name);
	int error = read_public(path, content, why);

	if (!error && is_secret(lab, path))
		error = explain(why, -EPERM,
				"%s is hidden or a solution, so students cannot have it", path);
	return error;
}
