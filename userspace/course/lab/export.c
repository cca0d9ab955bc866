// SPDX-License-Identifier: GPL-2.0
/* The student edition: the project's sources, with skeletons in place of solutions. */
#include <sys/stat.h>

#include "course/lab/package.h"
#include "util/scratch.h"

#define DRAFT ".unfinished-"

static bool is_listed(const json_t *names, const char *name)
{
	for (size_t i = 0; i < json_array_size(names); i++)
		if (!strcmp(json_string_value(json_array_get(names, i)) ?: "", name))
			return true;
	return false;
}

/* Of two labs with one name, the first takes the place. */
static int add_lab(struct package *package, const char *name, json_t *added, char *why)
{
	struct lab lab;
	int error = lab_load(&lab, name, why);

	if (!error && !is_listed(added, lab.name)) {
		json_array_append_new(added, json_string(lab.name));
		error = package_add_student_lab(package, &lab, why);
	}
	lab_free(&lab);
	return error;
}

static int gather(struct package *package, char *const *extra, int count, char *why)
{
	json_t *course = lab_names(why), *added = json_array(), *name;
	int error = course ? package_add_project(package, why) : -EIO;
	size_t i;

	for (int n = 0; !error && n < count; n++)
		error = add_lab(package, extra[n], added, why);
	json_array_foreach(course, i, name)
		error = error ?: add_lab(package, json_string_value(name) ?: "", added, why);
	json_array_foreach(added, i, name)
		if (!is_listed(course, json_string_value(name)))
			json_array_append(course, name);
	if (!error)
		package_add_course(package, course);
	json_decref(course);
	json_decref(added);
	return error;
}

static int write_edition(const char *folder, char *const *extra, int count, char *why)
{
	struct package package = { .root = "" };
	int error = gather(&package, extra, count, why);

	for (size_t i = 0; !error && i < package.files.count; i++) {
		const struct package_file *file = &package.files.items[i];
		char *path = xasprintf("%s/%s", folder, file->name);

		error = write_whole(path, file->content.bytes, file->content.size, why);
		if (!error && file->executable)
			chmod(path, 0755);
		free(path);
	}
	package_free(&package);
	return error;
}

/* It is made in a scratch folder beside its place, so that it appears whole or not at all. */
int lab_export(const char *folder, char *const *extra, int count, char *why)
{
	int length = strlen(folder), error;
	struct scratch scratch = { 0 };
	char *prefix, *draft;

	if (exists(folder))
		return explain(why, -EEXIST, "%s exists", folder);
	while (length && folder[length - 1] == '/')
		length--;
	prefix = xasprintf("%.*s" DRAFT, length, folder);
	error = make_parents(prefix, why) ?: scratch_open(&scratch, prefix, why);
	free(prefix);
	if (error)
		return error;
	draft = xasprintf("%s/edition", scratch.folder);
	error = write_edition(draft, extra, count, why);
	if (!error && rename(draft, folder))
		error = explain(why, -EIO, "%s: %s", folder, strerror(errno));
	scratch_close(&scratch);
	free(draft);
	return error;
}
