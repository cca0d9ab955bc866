// SPDX-License-Identifier: GPL-2.0
/* The student edition: the project's sources, with skeletons in place of solutions. */
#include <dirent.h>
#include <sys/stat.h>

#include "lab/lab.h"
#include "util/paths.h"
#include "util/scratch.h"

#define LABS  "userspace/lab/labs"
#define DRAFT ".unfinished-"

/* Not the tests, which hold near copies of the solutions; the Makefile needs only these of them. */
static const char *const parts[] = {
	"Makefile", "Kbuild",	 "LICENSE",	   "README.md",	    "docs",
	"kmod",	    "userspace", "tests/tests.mk", "tests/lint.mk",
};

static int copy_tree(const char *from, const char *to, char *why);

static int copy_file(const char *from, const char *to, mode_t mode, char *why)
{
	struct content content;
	int error = read_whole(from, 64 << 20, &content, why);

	error = error ?: write_whole(to, content.bytes, content.size, why);
	if (!error && mode & S_IXUSR)
		chmod(to, 0755);
	free(content.bytes);
	return error;
}

/* Dot files may be a repository's history, or an editor's copy of a solution. */
static int copy_folder(const char *from, const char *to, bool is_lab, char *why)
{
	DIR *folder = opendir(from);
	struct dirent *entry;
	int error = 0;

	if (!folder)
		return explain(why, -EIO, "%s: %s", from, strerror(errno));
	while (!error && (entry = readdir(folder))) {
		const char *name = entry->d_name;
		char *source = xasprintf("%s/%s", from, name), *copy = xasprintf("%s/%s", to, name);
		bool secret = is_lab && (!strcmp(name, "solution") || !strcmp(name, "hidden") ||
					 name[strlen(name) - 1] == '~');

		if (name[0] != '.' && !secret && !strstr(name, DRAFT))
			error = copy_tree(source, copy, why);
		free(source);
		free(copy);
	}
	closedir(folder);
	return error;
}

static int put_text(const char *folder, const char *name, char *text, char *why)
{
	char *path = xasprintf("%s/%s", folder, name);
	int error = text ? write_whole(path, text, strlen(text), why) : -EINVAL;

	free(path);
	free(text);
	return error;
}

static int copy_lab(const char *from, const char *to, char *why)
{
	char *skeletons = xasprintf("%s/skeleton", to);
	struct lab lab;
	int error = lab_load(&lab, from, why) ?: copy_folder(from, to, true, why);

	for (const char **file = lab.files; !error && *file; file++)
		error = put_text(skeletons, *file, lab_skeleton(&lab, *file, why), why);
	lab_free(&lab);
	free(skeletons);
	return error;
}

static int copy_tree(const char *from, const char *to, char *why)
{
	char *manifest = xasprintf("%s/lab.json", from);
	bool is_lab = exists(manifest);
	struct stat status;

	free(manifest);
	if (stat(from, &status))
		return explain(why, -EIO, "%s: %s", from, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return copy_file(from, to, status.st_mode, why);
	return is_lab ? copy_lab(from, to, why) : copy_folder(from, to, false, why);
}

/* A lab of the same name as a shipped one takes its place. */
static int add_lab(const char *folder, const char *name, json_t *course, char *why)
{
	struct lab lab;
	int error = lab_load(&lab, name, why);
	bool listed = false;
	char *to;

	if (error)
		return error;
	for (size_t i = 0; i < json_array_size(course); i++)
		listed |= !strcmp(json_string_value(json_array_get(course, i)), lab.name);
	if (!listed)
		json_array_append_new(course, json_string(lab.name));
	to = xasprintf("%s/" LABS "/%s", folder, lab.name);
	error = copy_lab(lab.folder, to, why);
	free(to);
	lab_free(&lab);
	return error;
}

static int copy_project(const char *draft, char *const *extra, int count, char *why)
{
	json_t *course = lab_names(why);
	int error = course ? 0 : -EIO;

	for (size_t i = 0; !error && i < ARRAY_SIZE(parts); i++) {
		char *from = project_path("%s", parts[i]);
		char *to = xasprintf("%s/%s", draft, parts[i]);

		if (exists(from))
			error = copy_tree(from, to, why);
		free(from);
		free(to);
	}
	for (int i = 0; !error && i < count; i++)
		error = add_lab(draft, extra[i], course, why);
	error = error ?: put_text(draft, LABS "/course.json", json_dumps(course, 0), why);
	json_decref(course);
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
	error = copy_project(draft, extra, count, why);
	if (!error && rename(draft, folder))
		error = explain(why, -EIO, "%s: %s", folder, strerror(errno));
	scratch_close(&scratch);
	free(draft);
	return error;
}
