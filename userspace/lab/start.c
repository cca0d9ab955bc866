// SPDX-License-Identifier: GPL-2.0
/* Setting up a student's folder, which remembers its lab. */
#include "lab/lab.h"
#include "lab/student.h"
#include "util/paths.h"
#include "util/strings.h"

#define MARK ".alloclab-lab"

struct start {
	const char *folder;
	FILE *out; /* or NULL */
};

static int give(const struct start *start, const char *name, const char *text, char *why)
{
	char *path = xasprintf("%s/%s", start->folder, name);
	bool kept = exists(path);
	int error = kept ? 0 : write_whole(path, text, strlen(text), why);

	if (!error && start->out)
		fprintf(start->out, "%s %s\n", kept ? "kept " : "wrote", path);
	free(path);
	return error;
}

/* Frees `path`. */
static int give_copy(const struct start *start, const char *name, char *path, char *why)
{
	struct content content;
	int error = read_whole(path, SOURCE_LIMIT, &content, why);

	error = error ?: give(start, name ?: base_name(path), content.bytes, why);
	free(content.bytes);
	free(path);
	return error;
}

static int give_handout(const struct start *start, const struct lab *lab, char *why)
{
	char *path = lab_path(lab, "handout.md");

	if (!exists(path)) {
		free(path);
		path = project_path("docs/labs/%s.md", lab->name);
	}
	if (exists(path))
		return give_copy(start, "handout.md", path, why);
	free(path);
	return 0;
}

/* A shipped lab is remembered by name, so that the folder works on another machine too. */
static int give_mark(const struct lab *lab, const char *folder, char *why)
{
	char *shipped = project_path("userspace/lab/labs/%s", lab->name);
	char *text = xasprintf("%s\n", strcmp(shipped, lab->folder) ? lab->folder : lab->name);
	struct lab started;
	int error = 0;

	if (!lab_load_started(&started, folder, why)) {
		if (strcmp(started.folder, lab->folder))
			error = explain(why, -EEXIST, "%s holds work on the lab in %s", folder,
					started.folder);
		lab_free(&started);
	}
	error = error ?: give(&(struct start){ folder }, MARK, text, why);
	free(text);
	free(shipped);
	return error;
}

int lab_start(const struct lab *lab, const char *folder, FILE *out, char *why)
{
	const struct start start = { folder, out };
	int error = give_mark(lab, folder, why) ?: give_handout(&start, lab, why);

	for (const char **file = lab->files; !error && *file; file++) {
		char *skeleton = lab_skeleton(lab, *file, why);

		error = skeleton ? give(&start, *file, skeleton, why) : -EINVAL;
		free(skeleton);
	}
	for (const char **file = lab->given; !error && *file; file++)
		error = give_copy(&start, NULL, lab_path(lab, *file), why);
	return error;
}

int lab_load_started(struct lab *lab, const char *folder, char *why)
{
	char *path = xasprintf("%s/" MARK, folder);
	struct content mark;
	int error = student_read(path, path, &mark, why);

	if (error) {
		explain_why(why, "no lab was started in '%s'; give its folder, or --lab NAME",
			    folder);
	} else {
		mark.bytes[strcspn(mark.bytes, "\n")] = '\0';
		error = lab_load(lab, mark.bytes, why);
	}
	free(mark.bytes);
	free(path);
	return error;
}
