/* SPDX-License-Identifier: GPL-2.0 */
/* Text in columns. The headings, if there are any, are just the first row. */
#ifndef ALLOCLAB_UTIL_TABLE_H
#define ALLOCLAB_UTIL_TABLE_H

#include "base/env.h"

/* The longest bar of a histogram. Print the start of it with "%.*s". */
#define TABLE_BAR "########################################"

/* Starts zeroed. */
struct table {
	struct libscols_table *table;
	struct libscols_line *row;
	size_t cells; /* in that row so far */
};

void table_row(struct table *table);
/*
 * Adds a cell to the latest row. The first cell of a column gives its least `width`, which as in
 * printf() is negative to align it left. A column grows to fit, and a space follows it.
 */
__printf(3, 4) void table_cell(struct table *table, int width, const char *format, ...);
/* Prints the table and frees it. Only control codes and bytes that are not UTF-8 are escaped. */
void table_print(struct table *table, FILE *out);

#endif
