// SPDX-License-Identifier: GPL-2.0
/* Picks the best of each column, and lays the rows out for people. */
#include "compare/table.h"
#include "core/text.h"
#include "util/memory.h"
#include "util/numeral.h"

#define CELL_MAX (ALLOCLAB_SPEC_MAX + 32)

enum style { AS_COUNT, AS_BYTES, AS_PERCENT, AS_TIME, AS_DECIMAL };

enum scope { FOR_BLOCKS = 1, FOR_OBJECTS = 2, FOR_BOTH = 3 };

/* A column is left out if no row has its key. */
static const struct column {
	const char *key;
	const char *heading;
	enum scope scope;
	enum style style;
	int better; /* 1 if more is, -1 if less is, 0 if neither */
} columns[] = {
	{ "utilisation", "utilisation", FOR_BLOCKS, AS_PERCENT, 1 },
	{ "internal_fragmentation", "internal", FOR_BLOCKS, AS_PERCENT, -1 },
	{ "external_fragmentation", "external", FOR_BLOCKS, AS_PERCENT, -1 },
	{ "metadata_bytes", "metadata", FOR_BLOCKS, AS_BYTES, -1 },
	{ "residency", "residency", FOR_OBJECTS, AS_PERCENT, 0 },
	{ "collections", "GCs", FOR_OBJECTS, AS_COUNT, 0 },
	{ "freed_objects", "freed", FOR_OBJECTS, AS_COUNT, 0 },
	{ "leaked_objects", "leaked", FOR_OBJECTS, AS_COUNT, 0 },
	{ "bytes_copied", "copied", FOR_OBJECTS, AS_BYTES, 0 },
	{ "max_pause_work", "max pause", FOR_OBJECTS, AS_COUNT, -1 },
	{ "efficiency", "efficiency", FOR_OBJECTS, AS_DECIMAL, 1 },
	{ "cache_misses", "misses", FOR_BOTH, AS_COUNT, -1 },
	{ "cache_miss_rate", "miss rate", FOR_BOTH, AS_PERCENT, -1 },
	{ "failures", "failures", FOR_BOTH, AS_COUNT, 0 },
	{ "cost", "cost", FOR_BOTH, AS_COUNT, -1 },
	{ "time_ns", "time", FOR_BOTH, AS_TIME, -1 },
};

#define for_each_column(column)                                                             \
	for (const struct column *column = columns; column < columns + ARRAY_SIZE(columns); \
	     column++)

static double number(const json_t *row, const char *key)
{
	return json_number_value(json_object_get(row, key));
}

static bool is_explicit(const json_t *row)
{
	return json_is_true(json_object_get(row, "explicit_free"));
}

static bool has_cell(const json_t *row, const struct column *column)
{
	bool objects = is_explicit(row) || json_object_get(row, "collections");

	return column->scope & (objects ? FOR_OBJECTS : FOR_BLOCKS) &&
	       json_object_get(row, column->key);
}

static bool competes(const json_t *row, const struct column *column)
{
	return column->better && has_cell(row, column) && number(row, "failures") == 0;
}

static bool is_best(const json_t *rows, const json_t *row, const struct column *column)
{
	const json_t *rival;
	size_t i;

	json_array_foreach(rows, i, rival)
		if (competes(rival, column) && number(rival, "size") == number(row, "size") &&
		    column->better * (number(rival, column->key) - number(row, column->key)) > 0)
			return false;
	return competes(row, column);
}

void table_mark_best(json_t *rows)
{
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		json_t *best = must(json_array());

		for_each_column(column)
			if (is_best(rows, row, column))
				json_array_append_new(best, json_string(column->key));
		json_object_set_new(row, "best", best);
	}
}

static bool is_marked(const json_t *row, const struct column *column)
{
	const json_t *key;
	size_t i;

	json_array_foreach(json_object_get(row, "best"), i, key)
		if (!strcmp(json_string_value(key), column->key))
			return true;
	return false;
}

static struct numeral cell(const json_t *row, const struct column *column)
{
	double value = number(row, column->key);
	struct numeral numeral = { "-" };

	if (!has_cell(row, column))
		return numeral;
	switch (column->style) {
	case AS_COUNT:
		return numeral_count(value);
	case AS_BYTES:
		return numeral_bytes(value);
	case AS_TIME:
		return numeral_time(value);
	case AS_PERCENT:
		snprintf(numeral.text, sizeof(numeral.text), "%.1f%%", 100 * value);
		return numeral;
	default:
		snprintf(numeral.text, sizeof(numeral.text), "%.1f", value);
		return numeral;
	}
}

/* 0 for a column that is left out. */
static int column_width(const json_t *rows, const struct column *column)
{
	const json_t *row;
	size_t i, width = 0;

	json_array_foreach(rows, i, row)
		if (has_cell(row, column))
			width = larger(width, strlen(cell(row, column).text));
	return width ? larger(width, strlen(column->heading)) : 0;
}

static int label(const json_t *row, char *buffer)
{
	return snprintf(buffer, CELL_MAX, "%s%s",
			json_string_value(json_object_get(row, "allocator")),
			is_explicit(row) ? " + free" : "");
}

static void print_row(const json_t *row, const int *widths, FILE *out)
{
	bool marked = false;

	/* A mark stands in the gap after its cell, so that digits stay aligned. */
	for_each_column(column) {
		if (!widths[column - columns])
			continue;
		fprintf(out, "%c %*s", marked ? '*' : ' ', widths[column - columns],
			row ? cell(row, column).text : column->heading);
		marked = row && is_marked(row, column);
	}
	fputs(marked ? "*\n" : "\n", out);
}

void table_print(const json_t *rows, FILE *out)
{
	int widths[ARRAY_SIZE(columns)], label_width = strlen("allocator");
	char buffer[CELL_MAX];
	const json_t *row;
	u64 size = 0;
	size_t i;

	for_each_column(column)
		widths[column - columns] = column_width(rows, column);
	json_array_foreach(rows, i, row)
		label_width = larger(label_width, label(row, buffer));
	json_array_foreach(rows, i, row) {
		if (size != number(row, "size")) {
			struct text text = text_in(buffer, sizeof(buffer));

			size = number(row, "size");
			text_add_size(&text, size);
			fprintf(out, "%s%s, in arenas of %s\n%-*s", i ? "\n" : "",
				json_string_value(json_object_get(row, "input")), buffer,
				label_width, "allocator");
			print_row(NULL, widths, out);
		}
		label(row, buffer);
		fprintf(out, "%-*s", label_width, buffer);
		print_row(row, widths, out);
	}
}

void table_print_legend(FILE *out)
{
	fputs("* the best among the rows with no failure\n", out);
}
