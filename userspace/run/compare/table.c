// SPDX-License-Identifier: GPL-2.0
/* Lays the rows out for people: how each did, and then what its footprint was made of. */
#include "run/compare/table.h"

#include "run/compare/rank.h"
#include "util/numeral.h"
#include "util/table.h"

#define LABEL_WIDTH 12

enum style { AS_COUNT, AS_BYTES, AS_PERCENT, AS_TIME, AS_DECIMAL };

enum scope { FOR_BLOCKS = 1, FOR_OBJECTS = 2, FOR_BOTH = 3 };

/* A column is left out if no row has its key. */
struct column {
	const char *key;
	const char *heading;
	enum scope scope;
	enum style style;
};

static const struct column results[] = {
	{ "utilisation", "utilisation", FOR_BLOCKS, AS_PERCENT },
	{ "internal_fragmentation", "internal", FOR_BLOCKS, AS_PERCENT },
	{ "external_fragmentation", "external", FOR_BLOCKS, AS_PERCENT },
	{ "residency", "residency", FOR_OBJECTS, AS_PERCENT },
	{ "collections", "GCs", FOR_OBJECTS, AS_COUNT },
	{ "freed_objects", "freed", FOR_OBJECTS, AS_COUNT },
	{ "leaked_objects", "leaked", FOR_OBJECTS, AS_COUNT },
	{ "bytes_copied", "copied", FOR_OBJECTS, AS_BYTES },
	{ "max_pause_work", "max pause", FOR_OBJECTS, AS_COUNT },
	{ "efficiency", "efficiency", FOR_OBJECTS, AS_DECIMAL },
	{ "cache_misses", "misses", FOR_BOTH, AS_COUNT },
	{ "cache_miss_rate", "miss rate", FOR_BOTH, AS_PERCENT },
	{ "failures", "failures", FOR_BOTH, AS_COUNT },
	{ "cost", "cost", FOR_BOTH, AS_COUNT },
	{ "time_ns", "time", FOR_BOTH, AS_TIME },
	{ NULL },
};

static const struct column at_peak[] = {
	{ "footprint_bytes", "footprint", FOR_BLOCKS, AS_BYTES },
	{ "peak_live_bytes", "live", FOR_BLOCKS, AS_BYTES },
	{ "rounding_bytes", "rounding", FOR_BLOCKS, AS_BYTES },
	{ "header_bytes", "headers", FOR_BLOCKS, AS_BYTES },
	{ "hole_bytes", "holes", FOR_BLOCKS, AS_BYTES },
	{ "cached_or_dead_bytes", "cached/dead", FOR_BLOCKS, AS_BYTES },
	{ "metadata_bytes", "metadata", FOR_BLOCKS, AS_BYTES },
	{ NULL },
};

static const struct column at_end[] = {
	{ "live_bytes_at_end", "live", FOR_BLOCKS, AS_BYTES },
	{ "pages_at_end", "4K pages", FOR_BLOCKS, AS_COUNT },
	{ "huge_pages_at_end", "2M pages", FOR_BLOCKS, AS_COUNT },
	{ "cached_or_dead_bytes_at_end", "cached/dead", FOR_BLOCKS, AS_BYTES },
	{ "external_fragmentation_at_end", "external", FOR_BLOCKS, AS_PERCENT },
	{ NULL },
};

static bool has_cell(const json_t *row, const struct column *column)
{
	return column->scope & (row_is_of_objects(row) ? FOR_OBJECTS : FOR_BLOCKS) &&
	       json_object_get(row, column->key);
}

static struct numeral cell(const json_t *row, const struct column *column)
{
	double value = row_number(row, column->key);
	struct numeral numeral = { "-" };

	if (!has_cell(row, column) || !row_has(row, column->key) ||
	    (row_failed(row) && strcmp(column->key, "failures") != 0))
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

static bool is_shown(const json_t *rows, const struct column *column)
{
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		if (has_cell(row, column))
			return true;
	return false;
}

/* Each cell ends with a mark or a space, so that its digits stay aligned. */
static void print_table(const json_t *rows, const char *title, const struct column *columns,
			FILE *out)
{
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	table_row(&table);
	table_cell(&table, -LABEL_WIDTH, "%s", title);
	for (const struct column *column = columns; column->key; column++)
		if (is_shown(rows, column))
			table_cell(&table, 0, "%s ", column->heading);
	json_array_foreach(rows, i, row) {
		table_row(&table);
		table_cell(&table, -LABEL_WIDTH, "%s ", row_label(row).text);
		for (const struct column *column = columns; column->key; column++)
			if (is_shown(rows, column))
				table_cell(&table, 0, "%s%c", cell(row, column).text,
					   rank_is_marked(row, column->key) ? '*' : ' ');
	}
	table_print(&table, out);
}

static bool any_has(const json_t *rows, const char *key)
{
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		if (!row_is_of_objects(row) && row_number(row, key))
			return true;
	return false;
}

void comparison_print(const json_t *rows, FILE *out)
{
	const json_t *first = json_array_get(rows, 0);

	fprintf(out, "%s, in arenas of %s\n", row_text(first, "input"),
		SIZE(row_number(first, "size")));
	print_table(rows, "allocator", results, out);
	fputs(row_is_of_objects(first) ? RANK_OBJECTS_LEGEND : RANK_BLOCKS_LEGEND, out);
	if (any_has(rows, "footprint_bytes")) {
		fputc('\n', out);
		print_table(rows, "at the peak", at_peak, out);
	}
	if (any_has(rows, "live_bytes_at_end") || any_has(rows, "cached_or_dead_bytes_at_end")) {
		fputc('\n', out);
		print_table(rows, "at the end", at_end, out);
	}
}
