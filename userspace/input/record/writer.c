// SPDX-License-Identifier: GPL-2.0
/* Writes lines through libarchive into an outfile. */
#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#include "input/record/writer.h"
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

/* ---- zstd, which libarchive would write with no checksum ---- */

static bool compress(struct writer *writer, ZSTD_inBuffer in, ZSTD_EndDirective mode)
{
	char bytes[1 << 16];
	size_t left;

	do {
		ZSTD_outBuffer out = { bytes, sizeof(bytes) };

		left = ZSTD_compressStream2(writer->zstd, &out, &in, mode);
		if (ZSTD_isError(left))
			return false;
		fwrite(bytes, 1, out.pos, writer->file.stream);
	} while (mode == ZSTD_e_end ? left : in.pos < in.size);
	return true;
}

static la_ssize_t write_zstd(struct archive *archive, void *writer, const void *bytes, size_t size)
{
	return compress(writer, (ZSTD_inBuffer){ bytes, size }, ZSTD_e_continue) ?
		       (la_ssize_t)size :
		       -1;
}

static int close_zstd(struct archive *archive, void *writer)
{
	return compress(writer, (ZSTD_inBuffer){ 0 }, ZSTD_e_end) ? ARCHIVE_OK : ARCHIVE_FATAL;
}

/* ---- Any compression ---- */

static int open_stream(struct writer *writer, int filter)
{
	if (filter != ARCHIVE_FILTER_ZSTD)
		return archive_write_add_filter(writer->archive, filter) ?:
			       archive_write_open_FILE(writer->archive, writer->file.stream);
	writer->zstd = must(ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	return archive_write_open(writer->archive, writer, NULL, write_zstd, close_zstd);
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
	writer->zstd = NULL;
	writer->failed = archive_write_set_format_raw(writer->archive) ||
			 archive_write_set_bytes_in_last_block(writer->archive, 1) ||
			 open_stream(writer, filter_for(named_like)) ||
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
	ZSTD_freeCCtx(writer->zstd);
	if (!error)
		return outfile_commit(&writer->file, why);
	outfile_abandon(&writer->file);
	return error;
}
