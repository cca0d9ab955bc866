// SPDX-License-Identifier: GPL-2.0
/* Writing the page as one file that needs no other. */
#include "view/web/html.h"

#include <archive.h>
#include <archive_entry.h>

#include "util/strings.h"

/* Each file of view/page/; rules.mk makes the table. */
static const struct {
	const char *name;
	const char *text;
} page_files[] = {
#include "page_files.h"
};

static void put_base64(FILE *out, const u8 *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		size_t count = min_t(u64, 3, size - at);
		u32 group = 0;

		for (size_t i = 0; i < count; i++)
			group |= bytes[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			putc_unlocked(i <= count ? digits[group >> (18 - 6 * i) & 63] : '=', out);
	}
}

static void put_files(FILE *out, const char *ending)
{
	for (size_t i = 0; i < ARRAY_SIZE(page_files); i++) {
		if (ends_with(page_files[i].name, ending))
			fputs(page_files[i].text, out);
	}
}

/* An import map lets the scripts stay modules, just as they are written, with no bundler. */
static void put_modules(FILE *out)
{
	const char *comma = "";

	fputs("<script type=\"importmap\">{\"imports\": {", out);
	for (size_t i = 0; i < ARRAY_SIZE(page_files); i++) {
		if (!ends_with(page_files[i].name, ".js"))
			continue;
		fprintf(out, "%s\n\"page/%s\": \"data:text/javascript;base64,", comma,
			page_files[i].name);
		put_base64(out, (const u8 *)page_files[i].text, strlen(page_files[i].text));
		putc('"', out);
		comma = ",";
	}
	fputs("}}</script>\n", out);
}

void html_begin(FILE *out)
{
	put_files(out, ".html");
	fputs("<style>\n", out);
	put_files(out, ".css");
	fputs("</style>\n", out);
	put_modules(out);
}

static la_ssize_t keep(struct archive *archive, void *packed, const void *bytes, size_t size)
{
	tape_append(packed, bytes, size);
	return (la_ssize_t)size;
}

/* gzip, which browsers can undo by themselves. */
static int pack(const struct tape *tape, struct tape *packed)
{
	struct archive *archive = must(archive_write_new());
	struct archive_entry *entry = must(archive_entry_new());
	bool failed;

	archive_entry_set_filetype(entry, AE_IFREG);
	failed = archive_write_add_filter_gzip(archive) || archive_write_set_format_raw(archive) ||
		 archive_write_set_options(archive, "gzip:!timestamp,gzip:compression-level=4") ||
		 archive_write_set_bytes_per_block(archive, 0) ||
		 archive_write_open(archive, packed, NULL, keep, NULL) ||
		 archive_write_header(archive, entry) ||
		 (tape->count && archive_write_data(archive, tape->items, tape->count) < 0) ||
		 archive_write_close(archive);
	archive_entry_free(entry);
	archive_write_free(archive);
	return failed ? -EIO : 0;
}

int html_tape(FILE *out, const struct tape *tape)
{
	struct tape packed = { 0 };
	int error = pack(tape, &packed);

	fputs("<script type=\"text/plain\" class=\"tape\">", out);
	put_base64(out, packed.items, packed.count);
	fputs("</script>\n", out);
	free(packed.items);
	return error;
}

void html_end(FILE *out)
{
	fputs("<script type=\"module\">import \"page/main.js\";</script>\n", out);
}
