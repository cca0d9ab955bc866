// SPDX-License-Identifier: GPL-2.0
/* Writes lines through libarchive into an outfile. */
#include <archive.h>
#include <archive_entry.h>

#include "record/writer.h"
#include "util/memory.h"

static int filter_for(const char *path)
{
	static const struct {
		const char *suffix;
		int code;
	} filters[] = { { ".gz", ARCHIVE_FILTER_GZIP },
			{ ".bz2", ARCHIVE_FILTER_BZIP2 },
			{ ".xz", ARCHIVE_FILTER_XZ },
			{ ".zst", ARCHIVE_FILTER_ZSTD } };
	const char *suffix = strrchr(path, '.');

	for (size_t i = 0; suffix && i < ARRAY_SIZE(filters); i++)
		if (!strcasecmp(suffix, filters[i].suffix))
			return filters[i].code;
	return ARCHIVE_FILTER_NONE;
}

int writer_open(struct writer *writer, const char *path, const char *named_like, char *why)
{
	int error = outfile_open(&writer->file, path, why);
	struct archive_entry *entry;

	if (error)
		return error;
	entry = must(archive_entry_new());
	archive_entry_set_filetype(entry, AE_IFREG);
	writer->archive = must(archive_write_new());
	writer->failed = archive_write_add_filter(writer->archive, filter_for(named_like)) ||
			 archive_write_set_format_raw(writer->archive) ||
			 archive_write_set_bytes_in_last_block(writer->archive, 1) ||
			 archive_write_open_FILE(writer->archive, writer->file.stream) ||
			 archive_write_header(writer->archive, entry);
	archive_entry_free(entry);
	return writer->failed ? writer_close(writer, 0, why) : 0;
}

void writer_add(struct writer *writer, const struct line *line)
{
	writer->failed = writer->failed ||
			 archive_write_data(writer->archive, line->text, line->length) < 0 ||
			 archive_write_data(writer->archive, "\n", 1) < 0;
}

int writer_close(struct writer *writer, int error, char *why)
{
	if (!error && (writer->failed || archive_write_close(writer->archive)))
		error = explain(why, -EIO, "cannot write %s: %s", writer->file.path,
				archive_errno(writer->archive) > 0 ?
					strerror(archive_errno(writer->archive)) :
					"the compression failed");
	archive_write_free(writer->archive);
	if (!error)
		return outfile_commit(&writer->file, why);
	outfile_abandon(&writer->file);
	return error;
}
