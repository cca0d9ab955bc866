// SPDX-License-Identifier: GPL-2.0
/* Marks go in `grades`, or in `grades-LAB` once that holds another lab's, unless -o says where. */
#include "course/grade/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "course/grade/mark.h"
#include "course/grade/sheets.h"
#include "util/strings.h"

#define DEFAULT	 "grades"
#define STUDENTS "students"

bool is_default_output(const char *path)
{
	const char *name = base_name(path);

	return (!strcmp(name, DEFAULT) || starts_with(name, DEFAULT "-")) && same_file(path, name);
}

char *output_results_path(const struct output *output, const char *id)
{
	if (output->one)
		return xasprintf("%s/results.json", output->folder);
	return xasprintf("%s/" STUDENTS "/%s/results.json", output->folder, id);
}

/* A file that is missing or damaged holds nobody's marks. */
static void load_earlier(struct output *output, const char *id)
{
	char *path __free(free) = output_results_path(output, id);
	json_t *results = json_load_file(path, 0, NULL);

	if (results)
		json_object_set_new_nocheck(output->earlier, id, results);
}

static void load_students(struct output *output)
{
	char *students __free(free) = xasprintf("%s/" STUDENTS, output->folder);
	DIR *list = opendir(students);

	for (struct dirent *entry; list && (entry = readdir(list));)
		if (*entry->d_name != '.')
			load_earlier(output, entry->d_name);
	if (list)
		closedir(list);
}

/* A sheet says less of its lab than results do, so it is asked only when it is alone. */
static bool holds_other_marks(const struct output *output, const struct lab *lab)
{
	const char *id;
	json_t *results;

	json_object_foreach(output->earlier, id, results)
		if (!results_are_of(lab, results))
			return true;
	return !output->one && !json_object_size(output->earlier) &&
	       sheets_are_foreign(lab, output->folder);
}

/* Marks and hidden tests' reports are for the instructor alone. */
static int make_folder(const char *folder, char *why)
{
	if (!exists(folder) && (make_folders(folder, why) || chmod(folder, 0700)))
		return -EIO;
	if (access(folder, W_OK | X_OK))
		return explain(why, -EACCES, "cannot write in %s: %s", folder, strerror(errno));
	return 0;
}

/* Takes `folder`. Two labs that start at once would both find it empty, but for the lock. */
static int try_folder(struct output *output, char *folder, const struct lab *lab, bool one,
		      char *why)
{
	int error = make_folder(folder, why);

	*output = (struct output){ folder, one, open(folder, O_RDONLY | O_CLOEXEC),
				   must(json_object()) };
	if (!error && flock(output->lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		fprintf(stderr, "alloclab: waiting for another grader to finish in %s\n", folder);
		if (flock(output->lock, LOCK_EX))
			error = explain(why, -EINTR, "%s: %s", folder, strerror(errno));
	}
	if (one)
		load_earlier(output, "");
	else
		load_students(output);
	if (!error && holds_other_marks(output, lab))
		error = explain(why, -ENOTEMPTY,
				"%s holds another lab's marks; choose another folder with -o",
				folder);
	if (error)
		output_close(output);
	return error;
}

int output_open(struct output *output, const struct lab *lab, const struct grade_options *options,
		char *why)
{
	int error = try_folder(output, xstrdup(options->output ?: DEFAULT), lab, options->one, why);

	if (error != -ENOTEMPTY || options->output)
		return error;
	error = try_folder(output, xasprintf(DEFAULT "-%s", lab->name), lab, options->one, why);
	if (!error)
		fprintf(stderr, "alloclab: %s holds another lab's marks, so these go in %s\n",
			DEFAULT, output->folder);
	return error;
}

void output_close(struct output *output)
{
	if (output->folder && output->lock >= 0)
		close(output->lock);
	json_decref(output->earlier);
	free(output->folder);
	*output = (struct output){ 0 };
}
