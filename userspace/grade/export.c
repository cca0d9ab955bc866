// SPDX-License-Identifier: GPL-2.0
/*
 * The Gradescope autograder: a zip of its two scripts, the lab, the key, and this program's source,
 * which setup.sh builds for whichever system Gradescope's image has.
 */
#include <archive.h>
#include <archive_entry.h>

#include "grade/grade.h"
#include "grade/tree.h"
#include "util/outfile.h"
#include "util/paths.h"

/* From a path in the project to one in the zip. */
static const char *const parts[][2] = {
	{ "userspace/grade/gradescope/setup.sh", "setup.sh" },
	{ "userspace/grade/gradescope/run_autograder", "run_autograder" },
	{ "Makefile", "alloclab/Makefile" },
	{ "LICENSE", "alloclab/LICENSE" },
	{ "tests/tests.mk", "alloclab/tests/tests.mk" },
	{ "tests/lint.mk", "alloclab/tests/lint.mk" },
	{ "kmod", "alloclab/kmod" },
	{ "userspace", "alloclab/userspace" },
};

/* Any time will do, so long as make finds none in the future. */
#define FILE_TIME 1000000000

struct packing {
	struct archive *zip;
	const char *folder; /* in the zip */
};

static int cannot_pack(struct archive *zip, char *why)
{
	return explain(why, -EIO, "cannot write the zip: %s", strerror(archive_errno(zip)));
}

static int add_file(struct archive *zip, const char *from, const char *to, mode_t mode, char *why)
{
	struct archive_entry *header = must(archive_entry_new());
	struct content content;
	int error = read_whole(from, ARCHIVE_LIMIT, &content, why);

	archive_entry_set_pathname(header, to);
	archive_entry_set_mode(header, AE_IFREG | (mode & S_IXUSR ? 0700 : 0600));
	archive_entry_set_size(header, content.size);
	archive_entry_set_mtime(header, FILE_TIME, 0);
	if (!error && (archive_write_header(zip, header) < ARCHIVE_WARN ||
		       archive_write_data(zip, content.bytes, content.size) < 0))
		error = cannot_pack(zip, why);
	archive_entry_free(header);
	free(content.bytes);
	return error;
}

static int add_entry(const struct entry *entry, void *arg, char *why)
{
	const struct packing *packing = arg;
	char *to = xasprintf("%s/%s", packing->folder, entry->path);
	int error = S_ISDIR(entry->mode) ?
			    0 :
			    add_file(packing->zip, entry->disk, to, entry->mode, why);

	free(to);
	return error;
}

static int add_path(struct archive *zip, const char *from, const char *to, char *why)
{
	struct stat status = { 0 };

	if (!stat(from, &status) && S_ISDIR(status.st_mode))
		return walk_folder(from, add_entry, &(struct packing){ zip, to }, why);
	return add_file(zip, from, to, status.st_mode, why);
}

static int pack(struct archive *zip, const struct lab *lab, const char *key_file, char *why)
{
	int error = add_path(zip, lab->folder, "lab", why);

	if (!error && key_file)
		error = add_path(zip, key_file, "course.key", why);
	for (size_t i = 0; !error && i < ARRAY_SIZE(parts); i++) {
		char *from = project_path("%s", parts[i][0]);

		error = add_path(zip, from, parts[i][1], why);
		free(from);
	}
	if (!error && archive_write_close(zip))
		error = cannot_pack(zip, why);
	return error;
}

int grade_export(const struct lab *lab, const char *key_file, const char *path, char *why)
{
	struct archive *zip;
	struct outfile file;
	int error;

	if (lab->kernel)
		return explain(
			why, -ENOTSUP,
			"%s boots a guest, which this autograder cannot; download the submissions, and grade them here",
			lab->name);
	error = outfile_open(&file, path, why);
	if (error)
		return error;
	zip = must(archive_write_new());
	archive_write_set_format_zip(zip);
	archive_write_set_bytes_in_last_block(zip, 1);
	error = archive_write_open_FILE(zip, file.stream) ? cannot_pack(zip, why) :
							    pack(zip, lab, key_file, why);
	archive_write_free(zip);
	if (!error)
		return outfile_commit(&file, why);
	outfile_abandon(&file);
	return error;
}
