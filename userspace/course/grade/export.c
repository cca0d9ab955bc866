// SPDX-License-Identifier: GPL-2.0
/*
 * The Gradescope autograder: a zip of its two scripts, the lab, the key, and this program's source,
 * which setup.sh builds for whichever system Gradescope's image has.
 */
#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include "course/grade/grade.h"
#include "course/lab/package.h"
#include "util/outfile.h"
#include "util/paths.h"

/* Any time will do, so long as make finds none in the future. */
#define FILE_TIME 1000000000

static int cannot_pack(struct archive *zip, char *why)
{
	return explain(why, -EIO, "cannot write the zip: %s", strerror(archive_errno(zip)));
}

static bool share_a_file(const struct lab *one, const struct lab *other)
{
	for_each_word(file, one->files)
		for_each_word(same, other->files)
			if (!strcmp(*file, *same))
				return true;
	return false;
}

/* The `copy` flag compares a file with each shipped solution of its name. */
static int add_related_labs(struct package *package, const struct lab *lab, char *why)
{
	words_t shipped __free(words) = { 0 }, related __free(words) = { 0 };
	int error = lab_names(&shipped, why);

	for (size_t i = 0; !error && i < shipped.count; i++) {
		struct lab other __free(loaded_lab) = { 0 };

		if (lab_load(&other, shipped.items[i], why) || !share_a_file(lab, &other))
			continue;
		words_add(&related, "%s", shipped.items[i]);
		error = package_add_whole_lab(package, &other, NULL, why);
	}
	package_add_course(package, &related);
	return error;
}

static int gather(struct package *package, const struct lab *lab, const char *key_file, char *why)
{
	static const char *const scripts[] = { "setup.sh", "run_autograder" };
	int error = package_add_whole_lab(package, lab, "lab", why);

	if (!error && key_file)
		error = package_add_private(package, "course.key", key_file, why);
	for (size_t i = 0; !error && i < ARRAY_SIZE(scripts); i++) {
		char *path __free(free) =
			project_path("userspace/course/grade/gradescope/%s", scripts[i]);

		error = package_add_private(package, scripts[i], path, why);
	}
	return error ?: package_add_project(package, why) ?: add_related_labs(package, lab, why);
}

static int add_file(struct archive *zip, const struct package_file *file, char *why)
{
	struct archive_entry *header = must(archive_entry_new());
	int error = 0;

	archive_entry_set_pathname(header, file->name);
	archive_entry_set_mode(header, AE_IFREG | (file->executable ? 0700 : 0600));
	archive_entry_set_size(header, file->content.size);
	archive_entry_set_mtime(header, FILE_TIME, 0);
	if (archive_write_header(zip, header) < ARCHIVE_WARN ||
	    archive_write_data(zip, file->content.bytes, file->content.size) < 0)
		error = cannot_pack(zip, why);
	archive_entry_free(header);
	return error;
}

static int write_zip(const struct package *package, const char *path, char *why)
{
	struct outfile file;
	int error = outfile_open(&file, path, why);
	struct archive *zip;

	if (error)
		return error;
	if (file.temporary)
		fchmod(fileno(file.stream), 0600); /* it holds the key */
	zip = must(archive_write_new());
	archive_write_set_format_zip(zip);
	archive_write_set_bytes_in_last_block(zip, 1);
	if (archive_write_open_FILE(zip, file.stream))
		error = cannot_pack(zip, why);
	for (size_t i = 0; !error && i < package->files.count; i++)
		error = add_file(zip, &package->files.items[i], why);
	if (!error && archive_write_close(zip))
		error = cannot_pack(zip, why);
	archive_write_free(zip);
	if (!error)
		return outfile_commit(&file, why);
	outfile_abandon(&file);
	return error;
}

int grade_export(const struct lab *lab, const char *key_file, const char *path, char *why)
{
	struct package package __free(package) = { .root = "alloclab/" };

	if (lab->kernel)
		return explain(
			why, -ENOTSUP,
			"%s boots a guest, which this autograder cannot; download the submissions, and grade them here",
			lab->name);
	return gather(&package, lab, key_file, why) ?: write_zip(&package, path, why);
}
