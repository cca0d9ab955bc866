// SPDX-License-Identifier: GPL-2.0
/* Reading a lab from its folder. */
#include "course/lab/lab.h"

#include "course/lab/migrate.h"
#include "plugin/student.h"
#include "util/paths.h"
#include "util/strings.h"

#define LAB_VERSION 1

static json_t *read_json(const char *path, char *why)
{
	struct content text __free(content) = { 0 };
	json_error_t error;
	json_t *json = NULL;

	if (!student_read(path, path, &text, why) &&
	    !(json = json_loads(text.bytes, JSON_REJECT_DUPLICATES, &error)))
		explain_why(why, "%s:%d: %s", path, error.line, error.text);
	return json;
}

int lab_names(words_t *names, char *why)
{
	char *path __free(free) = project_path(LABS "/course.json");
	json_auto_t *list = read_json(path, why);

	for (size_t i = 0; i < json_array_size(list); i++)
		words_add(names, "%s", json_string_value(json_array_get(list, i)) ?: "");
	return list ? 0 : -EIO;
}

char *lab_path(const struct lab *lab, const char *name)
{
	char *own __free(free) = xasprintf("%s/%s", lab->folder, name);
	char *shipped __free(free) = project_path("%s", name);

	return xstrdup(exists(own) || !exists(shipped) ? own : shipped);
}

bool lab_has_test(const struct lab *lab, const char *name)
{
	for (size_t i = 0; i < lab->tests.count; i++)
		if (!strcmp(lab->tests.items[i].name, name))
			return true;
	return false;
}

static int refuse_name(const char *name, char *why)
{
	words_t names __free(words) = { 0 };
	struct text text;

	if (lab_names(&names, why))
		return -ENOENT;
	text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	text_add(&text, "no lab '%s'; give a folder that holds a lab.json, or one of", name);
	for (size_t i = 0; i < names.count; i++)
		text_add(&text, "%s %s", i ? "," : "", names.items[i]);
	return -ENOENT;
}

static bool holds_lab(const char *folder)
{
	char *file __free(free) = xasprintf("%s/lab.json", folder);

	return exists(file);
}

/* A bare name means the shipped lab, since a student's own folder is usually called the same. */
static int find_folder(struct lab *lab, const char *name, char *why)
{
	bool bare = !strchr(name, '/');
	char *shipped __free(free) = project_path(LABS "/%s", name);
	/* A started folder may name a lab that has moved, or one that the move left behind. */
	char *moved __free(free) = bare ? project_path(OLD_LABS "/%s", name) : migrate_path(name);

	if (bare && holds_lab(shipped))
		lab->folder = realpath(shipped, NULL);
	else if (holds_lab(name))
		lab->folder = realpath(name, NULL);
	else if (holds_lab(moved))
		lab->folder = realpath(moved, NULL);
	if (!lab->folder)
		return refuse_name(name, why);
	lab->name = xstrdup(base_name(lab->folder));
	return 0;
}

/* NULL if any item is not a string. */
static const char **strings_of(const json_t *list)
{
	const char **strings = xcalloc(json_array_size(list) + 1, sizeof(*strings));

	for (size_t i = 0; i < json_array_size(list); i++) {
		if (!(strings[i] = json_string_value(json_array_get(list, i)))) {
			free(strings);
			return NULL;
		}
	}
	return strings;
}

static int check_test(const struct lab *lab, struct test *test, char *why)
{
	const json_t *builds = json_object_get(lab->data, "builds");

	test->file = test->file ?: lab->files[0];
	while (test->file_index < lab->file_count &&
	       strcmp(lab->files[test->file_index], test->file))
		test->file_index++;
	if (test->file_index == lab->file_count)
		return explain(why, -EINVAL, "test '%s': %s is not in files", test->name,
			       test->file);
	if ((test->kind == TEST_GUEST) != !!lab->kernel)
		return explain(why, -EINVAL, "test '%s': run and the lab's kernel go together",
			       test->name);
	for (size_t i = 0; i < json_array_size(test->needs); i++)
		if (!json_is_array(json_object_get(
			    builds, json_string_value(json_array_get(test->needs, i)))))
			return explain(why, -EINVAL, "test '%s': it needs what is not in builds",
				       test->name);
	for (const struct test *other = lab->tests.items; other < test; other++)
		if (!strcmp(other->name, test->name))
			return explain(why, -EINVAL, "two tests are called '%s'", test->name);
	return 0;
}

static int add_tests(struct lab *lab, json_t *tests, bool hidden, char *why)
{
	json_t *defaults = json_object_get(lab->data, "defaults"), *json;
	size_t i;

	if (!json_is_array(tests))
		return explain(why, -EINVAL, "tests must be a list");
	json_array_foreach(tests, i, json) {
		struct test *test = vector_push(&lab->tests);
		int error;

		json_object_update_missing(json, defaults);
		error = test_read(test, json, why) ?: check_test(lab, test, why);
		if (error)
			return error;
		test->hidden |= hidden;
		lab->points += test->points;
	}
	return 0;
}

static int read_main(struct lab *lab, json_t *json, char *why)
{
	json_t *files, *given = NULL, *tests;
	int version, leaderboard = 0, status;
	json_error_t error;

	lab->data = json_incref(json);
	if (json_unpack_ex(json, &error, JSON_STRICT, "{s:i s:s s:o s?o s?s s?b s:o s?{*} s?{*} }",
			   "version", &version, "title", &lab->title, "files", &files, "given",
			   &given, "kernel", &lab->kernel, "leaderboard", &leaderboard, "tests",
			   &tests, "defaults", "builds"))
		return explain(why, -EINVAL, "%s", error.text);
	if (version != LAB_VERSION)
		return explain(why, -EINVAL, "version %d is not known; this is %d", version,
			       LAB_VERSION);
	lab->leaderboard = leaderboard;
	lab->files = strings_of(files);
	lab->file_count = json_array_size(files);
	lab->given = strings_of(given);
	if (!lab->files || !lab->files[0] || !lab->given)
		return explain(why, -EINVAL, "files and given are lists of names");
	for (const char **file = lab->files; *file; file++)
		if (!is_plain_name(*file))
			return explain(why, -EINVAL, "'%s' cannot name a student's file", *file);
	lab->visible = must(json_deep_copy(json));
	status = add_tests(lab, tests, false, why);
	for (size_t i = lab->tests.count; i--;)
		if (lab->tests.items[i].hidden)
			json_array_remove(json_object_get(lab->visible, "tests"), i);
	return status;
}

static int read_hidden(struct lab *lab, json_t *json, char *why)
{
	json_error_t error;
	json_t *tests, *builds = NULL;

	if (json_unpack_ex(json, &error, JSON_STRICT, "{s:o s?o}", "tests", &tests, "builds",
			   &builds))
		return explain(why, -EINVAL, "%s", error.text);
	if (builds)
		json_object_update_recursive(lab->data, json);
	return add_tests(lab, tests, true, why);
}

static int read_data_file(struct lab *lab, const char *name,
			  int (*read)(struct lab *lab, json_t *json, char *why), char *why)
{
	char *path __free(free) = xasprintf("%s/%s", lab->folder, name);
	json_auto_t *json = exists(path) ? read_json(path, why) : json_null();
	char cause[ALLOCLAB_MESSAGE_MAX];

	if (!json)
		return -EINVAL;
	migrate_lab_data(json, lab->folder);
	if (!json_is_null(json) && read(lab, json, cause))
		return explain(why, -EINVAL, "%s: %s", path, cause);
	return 0;
}

int lab_load(struct lab *lab, const char *name, char *why)
{
	int error;

	*lab = (struct lab){ 0 };
	error = find_folder(lab, name, why) ?: read_data_file(lab, "lab.json", read_main, why);
	error = error ?: read_data_file(lab, LAB_HIDDEN_TESTS, read_hidden, why);
	if (error)
		lab_free(lab);
	return error;
}

void lab_free(struct lab *lab)
{
	for (size_t i = 0; i < lab->tests.count; i++)
		json_decref(lab->tests.items[i].json);
	free(lab->tests.items);
	json_decref(lab->data);
	json_decref(lab->visible);
	free(lab->files);
	free(lab->given);
	free(lab->folder);
	free(lab->name);
	*lab = (struct lab){ 0 };
}
