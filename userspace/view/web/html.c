// SPDX-License-Identifier: GPL-2.0
/* Writing the page as one file that needs no other. */
#include "view/web/html.h"

#include <resolv.h>
#include <zlib.h>

#include "util/strings.h"
#include "view/text/messages.h"

#define COMPRESSION_LEVEL 4

/* Each of the page's files; rules.mk makes the table. */
static const struct {
	const char *name;
	const char *text;
} page_files[] = {
#include "page_files.h"
};

static void put_base64(FILE *out, const void *bytes, size_t size)
{
	size_t length = DIV_ROUND_UP(size, 3) * 4;
	char *digits __free(free) = xcalloc(length + 1, 1);

	b64_ntop(bytes, size, digits, length + 1);
	fputs(digits, out);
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
		put_base64(out, page_files[i].text, strlen(page_files[i].text));
		putc('"', out);
		comma = ",";
	}
	fputs("}}</script>\n", out);
}

void html_begin(FILE *out)
{
	json_auto_t *wording = messages_json();

	put_files(out, ".html");
	fputs("<style>\n", out);
	put_files(out, ".css");
	fputs("</style>\n", out);
	put_modules(out);
	fputs("<script type=\"application/json\" id=\"wording\">", out);
	json_dumpf(wording, out, JSON_COMPACT);
	fputs("</script>\n", out);
}

void html_section(FILE *out, const struct buffer *section)
{
	uLongf size = compressBound(section->count);
	u8 *packed __free(free) = xcalloc(size, 1);

	/* Browsers can undo this by themselves. It fails only for want of memory. */
	if (compress2(packed, &size, section->items, section->count, COMPRESSION_LEVEL))
		must(NULL);
	fputs("<script type=\"text/plain\" class=\"section\">", out);
	put_base64(out, packed, size);
	fputs("</script>\n", out);
}

void html_end(FILE *out)
{
	fputs("<script type=\"module\">import \"page/main.js\";</script>\n", out);
}
