// SPDX-License-Identifier: GPL-2.0
/* Flips each bit of compressed files and archives, and cuts them at each byte. */
#include <archive.h>
#include <archive_entry.h>

#include "../common/test.h"
#include "course/grade/tree.h"
#include "input/read/source.h"

#define SCRIPT	  "alloc a 100\nalloc b 200\nfree a\nfree b\n"
#define MAX_BYTES 4096

struct file {
	char bytes[MAX_BYTES];
	size_t size;
};

/* Returns whether it read the file with no complaint; what it took from it is in `text`. */
typedef bool reader(const struct file *file, struct text *text);

/* Adds SCRIPT, as an archive's one member or bare. */
static void pack(struct file *file, int format, int filter, const char *options)
{
	struct archive *archive = archive_write_new();
	struct archive_entry *entry = archive_entry_new();
	size_t size;

	archive_entry_set_pathname(entry, "a.al");
	archive_entry_set_mode(entry, AE_IFREG | 0644);
	archive_entry_set_size(entry, strlen(SCRIPT));
	assert_false(archive_write_set_format(archive, format) ||
		     archive_write_add_filter(archive, filter) ||
		     archive_write_set_options(archive, options) ||
		     archive_write_set_bytes_in_last_block(archive, 1) ||
		     archive_write_open_memory(archive, file->bytes + file->size,
					       MAX_BYTES - file->size, &size) ||
		     archive_write_header(archive, entry) ||
		     archive_write_data(archive, SCRIPT, strlen(SCRIPT)) < 0 ||
		     archive_write_close(archive));
	file->size += size;
	archive_entry_free(entry);
	archive_write_free(archive);
}

static bool read_script(const struct file *file, struct text *text)
{
	const struct step *steps;
	struct source *source;
	int count;

	if (source_open_memory("f", file->bytes, file->size, SOURCE_QUIET, &source, why))
		return false;
	while ((count = source_read(source, &steps, why)) > 0)
		for (int i = 0; i < count; i++)
			source_format(source, &steps[i], text);
	source_close(source);
	return !count;
}

static int add_member(const struct entry *entry, void *text, char *why)
{
	struct content content;
	int error = entry_read(entry, MAX_BYTES, &content, why);

	if (!error)
		text_add(text, "%s", content.bytes);
	free(content.bytes);
	return error;
}

/* A grader marks what it was given even if the walk then fails, and flags a missing file. */
static bool read_submission(const struct file *file, struct text *text)
{
	walk_archive_bytes(&(struct content){ (char *)file->bytes, file->size }, add_member, text,
			   why);
	return text->length;
}

/* The damaged file is refused, or gives just what the whole one did. */
static void expect_no_change(reader *read, const struct file *file, const char *right)
{
	char got[MAX_BYTES];
	struct text text = text_in(got, sizeof(got));

	if (read(file, &text))
		assert_string_equal(got, right);
}

/* A cut at `boundary` leaves a whole file. */
static void damage(reader *read, struct file *file, size_t boundary)
{
	char right[MAX_BYTES];
	struct text text = text_in(right, sizeof(right));

	assert_true(read(file, &text));
	assert_non_null(strstr(right, "free b"));
	for (size_t bit = 0; bit < 8 * file->size; bit++) {
		file->bytes[bit / 8] ^= 1 << bit % 8;
		expect_no_change(read, file, right);
		file->bytes[bit / 8] ^= 1 << bit % 8;
	}
	while (--file->size)
		if (file->size != boundary)
			expect_no_change(read, file, right);
}

/* Twice over, as `cat` and parallel compressors leave a file. */
static void damage_twice(struct file *file)
{
	size_t boundary = file->size;

	memcpy(file->bytes + boundary, file->bytes, boundary);
	file->size += boundary;
	damage(read_script, file, boundary);
}

static void damage_script(int filter, const char *options)
{
	struct file file = { .size = 0 };

	pack(&file, ARCHIVE_FORMAT_RAW, filter, options);
	damage_twice(&file);
}

TEST(no_damage_changes_a_gzip_file)
{
	damage_script(ARCHIVE_FILTER_GZIP, "!timestamp");
}

TEST(no_damage_changes_a_bzip2_file)
{
	damage_script(ARCHIVE_FILTER_BZIP2, "compression-level=1");
}

TEST(no_damage_changes_an_xz_file)
{
	damage_script(ARCHIVE_FILTER_XZ, "compression-level=0");
}

TEST(no_damage_changes_an_lz4_file)
{
	damage_script(ARCHIVE_FILTER_LZ4, "block-size=4");
}

/* SCRIPT as the zstd program packs it. libarchive would leave out the checksum. */
#define ZSTD_SCRIPT                                                                        \
	"\x28\xb5\x2f\xfd\x04\x58\x31\x01\x00\x61\x6c\x6c\x6f\x63\x20\x61\x20\x31\x30\x30" \
	"\x0a\x61\x6c\x6c\x6f\x63\x20\x62\x20\x32\x30\x30\x0a\x66\x72\x65\x65\x20\x61\x0a" \
	"\x66\x72\x65\x65\x20\x62\x0a\x00\x3b\xaf\xdc"

TEST(no_damage_changes_a_zstd_file)
{
	damage_twice(&(struct file){ ZSTD_SCRIPT, sizeof(ZSTD_SCRIPT) - 1 });
}

static void damage_submission(int format, int filter, const char *options)
{
	struct file file = { .size = 0 };

	pack(&file, format, filter, options);
	damage(read_submission, &file, 0);
}

TEST(no_damage_changes_a_tar_gz_submission)
{
	damage_submission(ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP, "!timestamp");
}

TEST(no_damage_changes_a_zip_or_7z_submission)
{
	damage_submission(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "compression=deflate");
	damage_submission(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "compression=store");
	damage_submission(ARCHIVE_FORMAT_7ZIP, ARCHIVE_FILTER_NONE, "compression=deflate");
}
