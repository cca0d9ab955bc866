// SPDX-License-Identifier: GPL-2.0
/* Setting up a student's folder, which remembers its lab. */
#include "course/lab/contents.h"
#include "course/lab/package.h"
#include "plugin/student.h"
#include "util/paths.h"
#include "util/strings.h"

#define LAB_NAME_FILE ".alloclab-lab"

/* Tells `out`, unless that is NULL. */
static int write_if_absent(const char *folder, const char *name, const struct content *content,
			   FILE *out, char *why)
{
	char *path __free(free) = xasprintf("%s/%s", folder, name);
	bool kept = exists(path);
	int error = kept ? 0 : write_whole(path, content->bytes, content->size, why);

	if (!error && out)
		fprintf(out, "%s %s\n", kept ? "kept " : "wrote", path);
	return error;
}

/* A shipped lab is remembered by name, so that the folder works on another machine too. */
static int remember_lab(const struct lab *lab, const char *folder, char *why)
{
	char *shipped __free(free) = project_path(LABS "/%s", lab->name);
	char *text __free(free) =
		xasprintf("%s\n", strcmp(shipped, lab->folder) ? lab->folder : lab->name);
	struct lab started __free(loaded_lab) = { 0 };

	if (!lab_load_started(&started, folder, why) && strcmp(started.folder, lab->folder))
		return explain(why, -EEXIST, "%s holds work on the lab in %s", folder,
			       started.folder);
	return write_if_absent(folder, LAB_NAME_FILE, &(struct content){ text, strlen(text) }, NULL,
			       why);
}

static struct content *add_file(struct package *package, const char *name)
{
	struct package_file *file = vector_push(&package->files);

	*file = (struct package_file){ xstrdup(name) };
	return &file->content;
}

static int gather(struct package *package, const struct lab *lab, char *why)
{
	char *handout __free(free) = lab_handout(lab);
	int error =
		handout ? lab_read_public(lab, handout, add_file(package, "handout.md"), why) : 0;

	for (const char **file = lab->files; !error && *file; file++) {
		char *skeleton = lab_skeleton(lab, *file, why);

		if (!skeleton)
			return -EINVAL;
		*add_file(package, *file) = (struct content){ skeleton, strlen(skeleton) };
	}
	for (const char **file = lab->given; !error && *file; file++)
		error = lab_read_public(lab, *file, add_file(package, base_name(*file)), why);
	return error;
}

int lab_start(const struct lab *lab, const char *folder, FILE *out, char *why)
{
	struct package package __free(package) = { 0 };
	int error = gather(&package, lab, why) ?: remember_lab(lab, folder, why);

	for (size_t i = 0; !error && i < package.files.count; i++)
		error = write_if_absent(folder, package.files.items[i].name,
					&package.files.items[i].content, out, why);
	return error;
}

int lab_load_started(struct lab *lab, const char *folder, char *why)
{
	char *path __free(free) = xasprintf("%s/" LAB_NAME_FILE, folder);
	struct content name __free(content) = { 0 };

	if (student_read(path, path, &name, why))
		return explain(why, -ENOENT,
			       "no lab was started in '%s'; give its folder, or --lab NAME",
			       folder);
	name.bytes[strcspn(name.bytes, "\n")] = '\0';
	return lab_load(lab, name.bytes, why);
}
