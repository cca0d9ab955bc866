// SPDX-License-Identifier: GPL-2.0
/* Tables keep a user's text, whatever the terminal and the locale. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "util/table.h"

static void any_text_is_aligned_and_none_is_cut(void **state)
{
	static const char *const names[] = { "my café.c", "日本", "\xff" };
	struct table table = { 0 };
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	setenv("COLUMNS", "5", true);
	for (int i = 0; i < 3; i++) {
		table_row(&table);
		table_cell(&table, -2, "%s", names[i]);
		table_cell(&table, 4, "%d", 50 * i);
		table_cell(&table, -1, "%.*s", i, TABLE_BAR);
	}
	table_print(&table, out);
	fclose(out);
	assert_string_equal(text, "my café.c    0\n"
				  "日本        50 #\n"
				  "\\xff       100 ##\n");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(any_text_is_aligned_and_none_is_cut) };

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
