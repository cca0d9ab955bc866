// SPDX-License-Identifier: GPL-2.0
/* The student edition: the project's sources, with skeletons in place of solutions. */
#include <sys/stat.h>

#include "course/lab/package.h"
#include "util/scratch.h"

#define DRAFT ".unfinished-"

/* Of two labs with one name, the first takes the place. */
static int add_lab(struct package *package, const char *name, words_t *added, char *why)
{
	struct lab lab __free(loaded_lab) = { 0 };
	int error = lab_load(&lab, name, why);

	if (error || words_have(added, lab.name))
		return error;
	words_add(added, "%s", lab.name);
	return package_add_student_lab(package, &lab, why);
}

static int gather(struct package *package, char *const *extra, int count, char *why)
{
	words_t course __free(words) = { 0 }, added __free(words) = { 0 };
	int error = lab_names(&course, why) ?: package_add_project(package, why);

	for (int i = 0; !error && i < count; i++)
		error = add_lab(package, extra[i], &added, why);
	for (size_t i = 0; !error && i < course.count; i++)
		error = add_lab(package, course.items[i], &added, why);
	for_each_word(name, added.items)
		if (!words_have(&course, *name))
			words_add(&course, "%s", *name);
	package_add_course(package, &course);
	return error;
}

static int write_edition(const char *folder, char *const *extra, int count, char *why)
{
	struct package package __free(package) = { .root = "" };
	int error = gather(&package, extra, count, why);

	for (size_t i = 0; !error && i < package.files.count; i++) {
		const struct package_file *file = &package.files.items[i];
		char *path __free(free) = xasprintf("%s/%s", folder, file->name);

		error = write_whole(path, file->content.bytes, file->content.size, why);
		if (!error && file->executable)
			chmod(path, 0755);
	}
	return error;
}

/* It is made in a scratch folder beside its place, so that it appears whole or not at all. */
int lab_export(const char *folder, char *const *extra, int count, char *why)
{
	int length = strlen(folder), error;
	struct scratch scratch = { 0 };
	char *prefix __free(free) = NULL, *draft __free(free) = NULL;

	if (exists(folder))
		return explain(why, -EEXIST, "%s exists", folder);
	while (length && folder[length - 1] == '/')
		length--;
	prefix = xasprintf("%.*s" DRAFT, length, folder);
	error = make_parents(prefix, why) ?: scratch_open(&scratch, prefix, why);
	if (error)
		return error;
	draft = xasprintf("%s/edition", scratch.folder);
	error = write_edition(draft, extra, count, why);
	if (!error && rename(draft, folder))
		error = explain(why, -EIO, "%s: %s", folder, strerror(errno));
	scratch_close(&scratch);
	return error;
}
