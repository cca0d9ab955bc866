// SPDX-License-Identifier: GPL-2.0
/* Walks folders, and archives through libarchive. */
#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <locale.h>

#include "grade/tree.h"
#include "util/memory.h"

#define READ_SIZE    (64U << 10)
#define MOST_ENTRIES 100000
#define MOST_BYTES   (1ULL << 30)

size_t archive_stem(const char *name)
{
	static const char *const endings[] = { ".zip",	   ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2",
					       ".tar.zst", ".tar",    ".7z",  ".rar" };
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (length > strlen(endings[i]) &&
		    !strcasecmp(name + length - strlen(endings[i]), endings[i]))
			return length - strlen(endings[i]);
	return 0;
}

static bool is_hidden(const char *name)
{
	return name[0] == '.' || !strcmp(name, "__MACOSX");
}

/* ---- Folders ---- */

struct folder_walk {
	size_t top_length;
	entry_visitor *visit;
	void *arg;
};

static int walk_below(const struct folder_walk *walk, const char *folder, char *why)
{
	bool at_top = strlen(folder) == walk->top_length;
	struct dirent **names;
	int count = scandir(folder, &names, NULL, alphasort), error = 0;

	if (count < 0 && at_top)
		return explain(why, -EIO, "%s: %s", folder, strerror(errno));
	if (count < 0)
		return walk->visit(&(struct entry){ folder + walk->top_length + 1, 0, folder },
				   walk->arg, why);
	for (int i = 0; i < count; i++) {
		char *disk = xasprintf("%s/%s", folder, names[i]->d_name);
		struct stat status;

		if (!error && !is_hidden(names[i]->d_name) &&
		    !(at_top ? stat : lstat)(disk, &status)) {
			error = walk->visit(&(struct entry){ disk + walk->top_length + 1,
							     status.st_mode, disk },
					    walk->arg, why);
			if (!error && S_ISDIR(status.st_mode))
				error = walk_below(walk, disk, why);
		}
		free(disk);
		free(names[i]);
	}
	free(names);
	return error;
}

int walk_folder(const char *folder, entry_visitor *visit, void *arg, char *why)
{
	return walk_below(&(struct folder_walk){ strlen(folder), visit, arg }, folder, why);
}

/* ---- Archives ---- */

static struct archive *archive_reader(void)
{
	struct archive *archive = must(archive_read_new());

	/* libarchive gives names in the locale's encoding, and none at all if it cannot. */
	setlocale(LC_CTYPE, "C.UTF-8");
	archive_read_support_format_zip(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_7zip(archive);
	archive_read_support_format_rar(archive);
	archive_read_support_format_rar5(archive);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_zstd(archive);
	return archive;
}

static int damaged(struct archive *archive, char *why)
{
	return explain(why, -EIO, "%s", archive_error_string(archive) ?: "the archive is damaged");
}

/* With single slashes, and no `.`; empty if any part is hidden, as `..` is. The caller frees it. */
static char *tidy_path(const char *raw)
{
	char *copy = xstrdup(raw), *rest = copy, *path = xcalloc(strlen(raw) + 1, 1), *end = path;

	for (const char *part; (part = strsep(&rest, "/\\"));) {
		if (!*part || !strcmp(part, "."))
			continue;
		if (is_hidden(part)) {
			*path = '\0';
			break;
		}
		end = stpcpy(end == path ? end : stpcpy(end, "/"), part);
	}
	free(copy);
	return path;
}

static int walk_archive(struct archive *archive, int status, bool limited, entry_visitor *visit,
			void *arg, char *why)
{
	struct archive_entry *header;
	u64 entries = 0, bytes = 0;
	int error = 0;

	while (!error && status >= ARCHIVE_WARN &&
	       (status = archive_read_next_header(archive, &header)) >= ARCHIVE_WARN &&
	       status != ARCHIVE_EOF) {
		char *path = tidy_path(archive_entry_pathname(header) ?: "");

		bytes += smaller(archive_entry_size(header), MOST_BYTES + 1);
		if (limited && (++entries > MOST_ENTRIES || bytes > MOST_BYTES))
			error = explain(why, -EFBIG, "it holds more than %d files or 1 GB",
					MOST_ENTRIES);
		else if (*path)
			error = visit(
				&(struct entry){ path, archive_entry_mode(header), NULL, archive },
				arg, why);
		free(path);
	}
	if (!error && status != ARCHIVE_EOF)
		error = damaged(archive, why);
	archive_read_free(archive);
	return error;
}

int walk_archive_file(const char *path, entry_visitor *visit, void *arg, char *why)
{
	struct archive *archive = archive_reader();

	return walk_archive(archive, archive_read_open_filename(archive, path, READ_SIZE), false,
			    visit, arg, why);
}

int walk_archive_bytes(const struct content *bytes, entry_visitor *visit, void *arg, char *why)
{
	struct archive *archive = archive_reader();

	if (!bytes->size) {
		archive_read_free(archive);
		return explain(why, -EIO, "the file is empty");
	}
	return walk_archive(archive, archive_read_open_memory(archive, bytes->bytes, bytes->size),
			    true, visit, arg, why);
}

static int read_member(struct archive *archive, size_t limit, struct content *content, char *why)
{
	VECTOR(char) bytes = { 0 };
	la_ssize_t got;

	do {
		vector_reserve(&bytes, bytes.count + READ_SIZE + 1);
		got = archive_read_data(archive, bytes.items + bytes.count, READ_SIZE);
		bytes.count += got > 0 ? got : 0;
	} while (got > 0 && bytes.count <= limit);
	*content = (struct content){ bytes.items, smaller(bytes.count, limit) };
	content->bytes[content->size] = '\0';
	return got < 0 ? damaged(archive, why) : got ? -EFBIG : 0;
}

int entry_read(const struct entry *entry, size_t limit, struct content *content, char *why)
{
	int error;

	*content = (struct content){ 0 };
	if (!S_ISREG(entry->mode))
		return explain(why, -EINVAL, "it is %s",
			       S_ISLNK(entry->mode) ? "a link, not a file" : "not a plain file");
	if (entry->archive)
		error = read_member(entry->archive, limit, content, why);
	else if ((error = read_whole(entry->disk, limit, content, why)))
		explain_why(why, "%s", strerror(-error));
	if (error == -EFBIG)
		explain_why(why, "it is longer than %zu bytes", limit);
	return error;
}
