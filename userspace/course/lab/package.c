// SPDX-License-Identifier: GPL-2.0
/* Gathers an export in memory, so that any refusal comes before anything is written. */
#include "course/lab/package.h"

#include <glob.h>
#include <sys/stat.h>

#include "course/lab/contents.h"
#include "plugin/student.h"
#include "util/paths.h"
#include "util/strings.h"

#define MANIFEST "userspace/packaging/manifest"

/* Takes the name and the content. Several labs may name one of the project's files. */
static void add(struct package *package, char *name, struct content content, const char *path)
{
	struct stat status;

	for (size_t i = 0; i < package->files.count; i++) {
		if (!strcmp(package->files.items[i].name, name)) {
			free(content.bytes);
			free(name);
			return;
		}
	}
	*vector_push(&package->files) =
		(struct package_file){ name, content,
				       path && !stat(path, &status) && status.st_mode & S_IXUSR };
}

static void add_text(struct package *package, char *name, char *text)
{
	add(package, name, (struct content){ text, strlen(text) }, NULL);
}

int package_add_private(struct package *package, const char *name, const char *path, char *why)
{
	struct content content;
	int error = read_whole(path, CONTENTS_LIMIT, &content, why);

	add(package, xstrdup(name), content, path);
	return error;
}

/* The project's own path may hold signs that glob() would act on. */
static char *pattern_below(const char *root, const char *pattern)
{
	char *whole = xcalloc(2 * strlen(root) + strlen(pattern) + 1, 1), *to = whole;

	for (; *root; root++) {
		if (strchr("*?[{\\", *root))
			*to++ = '\\';
		*to++ = *root;
	}
	memcpy(to, pattern, strlen(pattern) + 1);
	return whole;
}

static int add_matches(struct package *package, const char *pattern, char *why)
{
	char *root __free(free) = project_path("%s", "");
	char *whole __free(free) = pattern_below(root, pattern);
	glob_t found = { 0 };
	int error = 0;

	glob(whole, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; !error && i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i];
		struct content content;

		error = read_public(path, &content, why);
		add(package, xasprintf("%s%s", package->root, path + strlen(root)), content, path);
	}
	globfree(&found);
	return error;
}

int package_add_project(struct package *package, char *why)
{
	char *path __free(free) = project_path(MANIFEST);
	struct content manifest __free(content) = { 0 };
	int error = student_read(path, path, &manifest, why);

	for (char *rest = manifest.bytes, *line; !error && (line = strsep(&rest, "\n"));)
		if (*line && *line != '#')
			error = add_matches(package, line, why);
	return error;
}

void package_add_course(struct package *package, const words_t *names)
{
	json_auto_t *list = json_array();

	for_each_word(name, names->items)
		json_array_append_new(list, json_string(*name));
	add_text(package, xasprintf("%s" LABS "/course.json", package->root),
		 must(json_dumps(list, 0)));
}

/* Each goes where lab_path() will find it: in the lab's folder, or else in the project's tree. */
static int add_declared(struct package *package, const struct lab *lab, const char *folder,
			bool secrets, char *why)
{
	words_t names __free(words) = { 0 };
	int error = 0;

	(secrets ? lab_list_all : lab_list_public)(lab, &names);
	for (size_t i = 0; !error && i < names.count; i++) {
		const char *name = names.items[i];
		char *path __free(free) = lab_path(lab, name);
		char *own __free(free) = xasprintf("%s/%s", lab->folder, name);
		struct content content = { 0 };

		if (starts_with(name, "../") || strstr(name, "/../"))
			error = explain(why, -EINVAL, "%s: to export %s, move it into that folder",
					lab->folder, name);
		else if (secrets)
			error = read_whole(path, CONTENTS_LIMIT, &content, why);
		else
			error = lab_read_public(lab, name, &content, why);
		add(package, xasprintf("%s%s", strcmp(path, own) ? package->root : folder, name),
		    content, path);
	}
	return error;
}

static char *folder_in_tree(const struct package *package, const struct lab *lab)
{
	return xasprintf("%s" LABS "/%s/", package->root, lab->name);
}

int package_add_student_lab(struct package *package, const struct lab *lab, char *why)
{
	char *folder __free(free) = folder_in_tree(package, lab);
	int error = add_declared(package, lab, folder, false, why);

	add_text(package, xasprintf("%slab.json", folder),
		 must(json_dumps(lab->visible, JSON_INDENT(2) | JSON_REAL_PRECISION(15))));
	for (const char **file = lab->files; !error && *file; file++) {
		char *skeleton = lab_skeleton(lab, *file, why);

		if (!skeleton)
			return -EINVAL;
		add_text(package, xasprintf("%sskeleton/%s", folder, *file), skeleton);
	}
	return error;
}

int package_add_whole_lab(struct package *package, const struct lab *lab, const char *folder,
			  char *why)
{
	char *place __free(free) = folder ? xasprintf("%s/", folder) : folder_in_tree(package, lab);

	return add_declared(package, lab, place, true, why);
}

void package_free(struct package *package)
{
	for (size_t i = 0; i < package->files.count; i++) {
		free(package->files.items[i].name);
		free(package->files.items[i].content.bytes);
	}
	free(package->files.items);
}
