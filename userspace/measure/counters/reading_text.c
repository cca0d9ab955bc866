// SPDX-License-Identifier: GPL-2.0
/* The eBPF counters as tables and histograms, for people. */
#include "measure/counters/counters.h"
#include "base/text.h"
#include "util/numeral.h"
#include "util/table.h"

#define NAME_WIDTH  24
#define COUNT_WIDTH 10

/* The columns of the tables by arena and by process. The table by size has the first two. */
static const enum counter columns[] = { COUNT_ALLOCS, COUNT_FREES, COUNT_FAILED, COUNT_SPLITS,
					COUNT_MERGES };

static void name_arena(const struct row *row, struct text *text)
{
	if (!*row->label.name)
		text_add(text, "id %llu", row->key);
	else if (!strcmp(row->label.name, row->label.spec))
		text_add(text, "%s", row->label.name);
	else
		text_add(text, "%s %s", row->label.name, row->label.spec);
}

/* A process chooses its own name, so that must not be able to command the terminal. */
static void name_process(const struct row *row, struct text *text)
{
	text_add(text, "%llu ", row->key);
	for (const char *c = row->label.name; *c; c++)
		text_add(text, "%c", *c >= ' ' && *c <= '~' ? *c : '?');
}

static void name_size(const struct row *row, struct text *text)
{
	text_add(text, "%s", COUNT(row->key));
}

static void print_rows(const char *title, void (*name_row)(const struct row *, struct text *),
		       u32 column_count, const rows_t *rows, size_t most, FILE *out)
{
	struct table table = { 0 };

	if (!rows->count)
		return;
	table_row(&table);
	table_cell(&table, -NAME_WIDTH, "%s", title);
	for (u32 i = 0; i < column_count; i++)
		table_cell(&table, COUNT_WIDTH, "%s", counter_names[columns[i]]);
	for (const struct row *row = rows->items; row < rows->items + min(rows->count, most);
	     row++) {
		char name[sizeof(row->label) + 2];
		struct text text = text_in(name, sizeof(name));

		name_row(row, &text);
		table_row(&table);
		table_cell(&table, -NAME_WIDTH, "%s", name);
		for (u32 i = 0; i < column_count; i++)
			table_cell(&table, COUNT_WIDTH, "%s", COUNT(row->counts.of[columns[i]]));
	}
	fputc('\n', out);
	table_print(&table, out);
	if (rows->count > most)
		fprintf(out, "and %zu more\n", rows->count - most);
}

static void print_histogram(const char *title, const u64 *buckets, struct numeral (*unit)(u64),
			    FILE *out)
{
	struct table table = { 0 };
	u32 first = BUCKETS, last = 0;
	u64 tallest = 0;

	for (u32 i = 0; i < BUCKETS; i++) {
		if (!buckets[i])
			continue;
		first = min(first, i);
		last = i;
		tallest = max(tallest, buckets[i]);
	}
	if (!tallest)
		return;
	table_row(&table);
	table_cell(&table, -NAME_WIDTH, "%s", title);
	table_cell(&table, COUNT_WIDTH, "count");
	for (u32 i = first; i <= last; i++) {
		int bar = (buckets[i] * strlen(TABLE_BAR) + tallest - 1) / tallest;

		table_row(&table);
		table_cell(&table, -NAME_WIDTH, "%10s to %10s", unit(bucket_low(i)).text,
			   unit(bucket_high(i)).text);
		table_cell(&table, COUNT_WIDTH, "%s", COUNT(buckets[i]));
		table_cell(&table, -1, "%.*s", bar, TABLE_BAR);
	}
	fputc('\n', out);
	table_print(&table, out);
}

static void print_totals(const struct totals *totals, FILE *out)
{
	for (u32 i = 0; i < COUNTERS; i++)
		fprintf(out, "%s %s%s", counter_names[i], COUNT(totals->counts.of[i]),
			i == COUNT_REJECTED ? "\n" : "  ");
	fprintf(out, "dropped %s\n", COUNT(totals->dropped));
}

void reading_print(const struct reading *reading, size_t most, FILE *out)
{
	print_totals(&reading->totals, out);
	print_rows("arena", name_arena, ARRAY_SIZE(columns), &reading->arenas, most, out);
	print_rows("process", name_process, ARRAY_SIZE(columns), &reading->processes, most, out);
	print_histogram("requested bytes", reading->totals.sizes, numeral_count, out);
	print_histogram("pause", reading->totals.pause_ns, numeral_time, out);
	print_rows("granted bytes", name_size, 2, &reading->sizes, most, out);
}
