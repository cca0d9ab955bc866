// SPDX-License-Identifier: GPL-2.0
/* Lists the files that a lab declares, and decides whether students may have one. */
#include "course/lab/contents.h"

#include "course/lab/markers.h"
#include "course/lab/skeleton.h"
#include "util/strings.h"

static void add_name(words_t *names, const char *name)
{
	if (!words_have(names, name))
		words_add(names, "%s", name);
}

static bool lab_has(const struct lab *lab, const char *name)
{
	char *path = lab_path(lab, name);
	bool found = exists(path);

	free(path);
	return found;
}

char *lab_handout(const struct lab *lab)
{
	char *name = lab_has(lab, "handout.md") ? xstrdup("handout.md") :
						  xasprintf("docs/labs/%s.md", lab->name);

	if (lab_has(lab, name))
		return name;
	free(name);
	return NULL;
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
	char *handout = lab_handout(lab);

	if (handout)
		add_name(names, handout);
	free(handout);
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
		char *name = lab_source_name(lab, *file);

		/* A lab can grade with no solution. */
		if (lab_has(lab, name))
			add_name(names, name);
		free(name);
	}
	for (size_t i = 0; i < lab->tests.count; i++)
		list_test(&lab->tests.items[i], json_object_get(lab->data, "builds"), names);
}

/* A link that keeps the file's name shares a file between labs. Any other could hide anything. */
int read_public(const char *path, struct content *content, char *why)
{
	int error = read_whole(path, CONTENTS_LIMIT, content, why);
	char *target = realpath(path, NULL);

	if (!error && target && strcmp(base_name(target), base_name(path)))
		error = explain(why, -EPERM,
				"%s is a link to %s; if students may have that, put a copy there",
				path, target);
	else if (!error && has_marked_part(content))
		error = explain(why, -EPERM, "%s holds a solution, so students cannot have it",
				path);
	free(target);
	return error;
}

static bool is_secret(const struct lab *lab, const char *path)
{
	char *hidden = xasprintf("%s/hidden", lab->folder), *at = realpath(path, NULL);
	bool found = false;

	for (char *slash; at && !found && (slash = strrchr(at, '/')); *slash = '\0')
		found = same_file(at, hidden);
	for_each_word(file, lab->files) {
		char *solution = lab_solution(lab, *file);

		found |= same_file(path, solution);
		free(solution);
	}
	free(hidden);
	free(at);
	return found;
}

int lab_read_public(const struct lab *lab, const char *name, struct content *content, char *why)
{
	char *path = lab_path(lab, name);
	int error = read_public(path, content, why);

	if (!error && is_secret(lab, path))
		error = explain(why, -EPERM,
				"%s is hidden or a solution, so students cannot have it", path);
	free(path);
	return error;
}
