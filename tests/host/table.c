// SPDX-License-Identifier: GPL-2.0
/* Tables keep a user's text, whatever the terminal and the locale. */
#include "../common/test.h"
#include "util/table.h"

TEST(any_text_is_aligned_and_none_is_cut)
{
	static const char *const names[] = { "my café.c", "日本", "\xff" };
	struct table table = { 0 };
	struct content text;
	FILE *out = content_stream(&text);

	setenv("COLUMNS", "5", true);
	for (int i = 0; i < 3; i++) {
		table_row(&table);
		table_cell(&table, -2, "%s", names[i]);
		table_cell(&table, 4, "%d", 50 * i);
		table_cell(&table, -1, "%.*s", i, TABLE_BAR);
	}
	table_print(&table, out);
	fclose(out);
	assert_string_equal(text.bytes, "my café.c    0\n"
					"日本        50 #\n"
					"\\xff       100 ##\n");
	free(text.bytes);
}
