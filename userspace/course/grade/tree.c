// SPDX-License-Identifier: GPL-2.0
/* Walks folders, and archives through libarchive. */
#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#include "course/grade/tree.h"
#include "util/decompress.h"
#include "util/outfile.h"

#define READ_SIZE   (64U << 10)
#define MAX_ENTRIES 100000
#define MAX_BYTES   (1ULL << 30)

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
		char *disk __free(free) = xasprintf("%s/%s", folder, names[i]->d_name);
		struct stat status;

		if (!error && !is_hidden(names[i]->d_name) &&
		    !(at_top ? stat : lstat)(disk, &status)) {
			error = walk->visit(&(struct entry){ disk + walk->top_length + 1,
							     status.st_mode, disk },
					    walk->arg, why);
			if (!error && S_ISDIR(status.st_mode))
				error = walk_below(walk, disk, why);
		}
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
	return archive;
}

static int damaged(struct archive *archive, char *why)
{
	return explain(why, -EIO, "%s", archive_error_string(archive) ?: "the archive is damaged");
}

/* With single slashes, and no `.`; empty if any part is hidden, as `..` is. The caller frees it. */
static char *tidy_path(const char *raw)
{
	char *copy __free(free) = xstrdup(raw), *rest = copy;
	char *path = xcalloc(strlen(raw) + 1, 1), *end = path;

	for (const char *part; (part = strsep(&rest, "/\\"));) {
		if (!*part || !strcmp(part, "."))
			continue;
		if (is_hidden(part)) {
			*path = '\0';
			break;
		}
		end = stpcpy(end == path ? end : stpcpy(end, "/"), part);
	}
	return path;
}

/* ARCHIVE_RETRY, though milder than a warning, means that a header failed its checksum. */
static bool is_sound(int status)
{
	return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

/* libarchive lets a tar file end between members, without its closing blocks of zeros. */
static bool lacks_end_mark(struct archive *archive)
{
	return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
	       archive_filter_bytes(archive, 0) == archive_read_header_position(archive);
}

static int walk_archive(struct archive *archive, int status, bool limited, entry_visitor *visit,
			void *arg, char *why)
{
	struct archive_entry *header;
	u64 entries = 0, bytes = 0;
	int error = 0;

	while (!error && is_sound(status) &&
	       is_sound(status = archive_read_next_header(archive, &header))) {
		char *path __free(free) = tidy_path(archive_entry_pathname(header) ?: "");

		bytes += min_t(u64, archive_entry_size(header), MAX_BYTES + 1);
		if (limited && (++entries > MAX_ENTRIES || bytes > MAX_BYTES))
			error = explain(why, -EFBIG, "it holds more than %d files or 1 GB",
					MAX_ENTRIES);
		else if (*path)
			error = visit(
				&(struct entry){ path, archive_entry_mode(header), NULL, archive },
				arg, why);
	}
	if (!error && status != ARCHIVE_EOF)
		error = damaged(archive, why);
	if (!error && lacks_end_mark(archive))
		error = explain(why, -EIO, "the archive is cut short");
	archive_read_free(archive);
	return error;
}

struct stream {
	struct decompressor *input;
	char block[READ_SIZE];
};

static la_ssize_t read_stream(struct archive *archive, void *arg, const void **bytes)
{
	char cause[ALLOCLAB_MESSAGE_MAX];
	struct stream *stream = arg;
	ssize_t got = decompress_read(stream->input, stream->block, READ_SIZE, cause);

	if (got < 0)
		archive_set_error(archive, EIO, "%s", cause);
	*bytes = stream->block;
	return got < 0 ? ARCHIVE_FATAL : got;
}

/* The checksum lies beyond the last member. If it fails, that is the cause of any other error. */
static int walk_stream(struct decompressor *input, bool limited, entry_visitor *visit, void *arg,
		       char *why)
{
	struct archive *archive = archive_reader();
	struct stream stream = { input };
	int status = archive_read_open(archive, &stream, NULL, read_stream, NULL);
	int error = walk_archive(archive, status, limited, visit, arg, why);

	return decompress_verify(input, why) ?: error;
}

int walk_archive_file(const char *path, entry_visitor *visit, void *arg, char *why)
{
	int fd __free(close) = open(path, O_RDONLY | O_CLOEXEC);
	struct decompressor *input __free(decompressor) = NULL;
	struct archive *archive;

	if (fd < 0)
		return explain(why, -EIO, "%s", strerror(errno));
	outfile_protect(path);
	input = decompress_fd(fd, NULL);
	if (!decompress_is_plain(input) || lseek(fd, 0, SEEK_SET))
		return walk_stream(input, false, visit, arg, why);
	/* Zip and 7z keep their index at the end, so libarchive must be able to seek. */
	archive = archive_reader();
	return walk_archive(archive, archive_read_open_fd(archive, fd, READ_SIZE), false, visit,
			    arg, why);
}

int walk_archive_bytes(const struct content *bytes, entry_visitor *visit, void *arg, char *why)
{
	struct decompressor *input __free(decompressor) = NULL;
	int error;

	if (!bytes->size)
		return explain(why, -EIO, "the file is empty");
	input = decompress_memory(bytes->bytes, bytes->size);
	if (decompress_is_plain(input)) {
		struct archive *archive = archive_reader();
		int status = archive_read_open_memory(archive, bytes->bytes, bytes->size);

		return walk_archive(archive, status, true, visit, arg, why);
	}
	error = decompress_verify(input, why);
	if (error)
		return error;
	decompress_free(input);
	input = decompress_memory(bytes->bytes, bytes->size);
	return walk_stream(input, true, visit, arg, why);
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
	*content = (struct content){ bytes.items, min(bytes.count, limit) };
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
