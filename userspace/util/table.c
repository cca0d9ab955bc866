// SPDX-License-Identifier: GPL-2.0
/* Text in columns, laid out by libsmartcols. */
#include "util/table.h"

#include <libsmartcols/libsmartcols.h>
#include <locale.h>

#include "util/memory.h"

void table_row(struct table *table)
{
	if (!table->table)
		table->table = must(scols_new_table());
	table->row = must(scols_table_new_line(table->table, NULL));
	table->cells = 0;
}

void table_cell(struct table *table, int width, const char *format, ...)
{
	va_list args;
	char *text;

	if (table->cells == scols_table_get_ncols(table->table))
		must(scols_table_new_column(table->table, "", abs(width),
					    width < 0 ? 0 : SCOLS_FL_RIGHT));
	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	scols_line_refer_data(table->row, table->cells++, must(text));
}

/*
 * The library escapes what the locale cannot print, so it is given a UTF-8 one. Its `noencoding`
 * mode is no way out: in version 2.38 that never returns from a byte that is no character.
 */
static char *lay_out(struct libscols_table *table)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
	char *text = NULL;

	scols_table_enable_noheadings(table, true);
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_print_table_to_string(table, &text);
	uselocale(before);
	if (utf8)
		freelocale(utf8);
	return must(text);
}

void table_print(struct table *table, FILE *out)
{
	char *text __free(free) = table->table ? lay_out(table->table) : NULL;

	/* The library pads a short row with spaces. */
	for (char *rest = text; rest;) {
		const char *line = strsep(&rest, "\n");
		int length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		fprintf(out, "%.*s\n", length, line);
	}
	scols_unref_table(table->table);
}
