// SPDX-License-Identifier: GPL-2.0
/* The rows as a table, with each of ours set against the best peer on its workload. */
#include <math.h>

#include "measure/bench/workloads.h"
#include "run/compare/row.h"
#include "util/table.h"

static bool is_peer(json_t *row)
{
	return json_is_true(json_object_get(row, "peer"));
}

/* The least figure on a workload: of `allocator`, or of any peer if that is NULL. */
static double best(json_t *rows, const char *workload, const char *allocator, const char *key)
{
	double least = 0;
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		bool wanted =
			allocator ? !strcmp(row_text(row, "allocator"), allocator) : is_peer(row);

		if (wanted && !strcmp(row_text(row, "workload"), workload) &&
		    (least == 0 || row_number(row, key) < least))
			least = row_number(row, key);
	}
	return least;
}

static void add_speedup(struct table *table, json_t *rows, json_t *row, const char *key)
{
	double peer = best(rows, row_text(row, "workload"), NULL, key);

	if (!is_peer(row) && peer > 0)
		table_cell(table, 8, "%.2fx", peer / row_number(row, key));
	else
		table_cell(table, 8, "-");
}

static void add_row(struct table *table, json_t *rows, json_t *row, bool first)
{
	table_row(table);
	table_cell(table, -9, "%s ", first ? row_text(row, "workload") : "");
	table_cell(table, -9, "%s", row_text(row, "allocator"));
	table_cell(table, 8, "%.2f", row_number(row, "ns_per_op"));
	table_cell(table, 15, "%.1f-%.1f", row_number(row, "fastest_ns"),
		   row_number(row, "slowest_ns"));
	add_speedup(table, rows, row, "ns_per_op");
	if (row_number(row, "instructions_per_op") > 0) {
		table_cell(table, 9, "%.1f", row_number(row, "instructions_per_op"));
		add_speedup(table, rows, row, "instructions_per_op");
	}
}

/* For each allocator that ran every trace. */
static void print_means(const struct bench *bench, FILE *out)
{
	struct table table = { 0 };
	json_t *row;
	size_t i;

	json_array_foreach(bench->rows, i, row) {
		const char *allocator = row_text(row, "allocator");
		double logs = 0;

		if (strcmp(row_text(row, "workload"), bench->traces[0].name) != 0)
			continue;
		for (size_t t = 0; t < bench->trace_count; t++)
			logs += log(
				best(bench->rows, bench->traces[t].name, allocator, "ns_per_op"));
		if (!isfinite(logs))
			continue;
		table_row(&table);
		table_cell(&table, -11, "  %s", allocator);
		table_cell(&table, 8, "%.2f", exp(logs / (double)bench->trace_count));
	}
	if (table.row)
		fputs("\nGeometric means over the traces, in ns a request\n", out);
	table_print(&table, out);
}

void bench_print(const struct bench *bench, FILE *out)
{
	struct table table = { 0 };
	const char *last = "";
	bool counted = false;
	json_t *row;
	size_t i;

	json_array_foreach(bench->rows, i, row)
		counted |= row_number(row, "instructions_per_op") > 0;
	table_row(&table);
	table_cell(&table, -9, "workload");
	table_cell(&table, -9, "allocator");
	table_cell(&table, 8, "ns/op");
	table_cell(&table, 15, "spread");
	table_cell(&table, 8, "speed-up");
	if (counted) {
		table_cell(&table, 9, "instr/op");
		table_cell(&table, 8, "speed-up");
	}
	json_array_foreach(bench->rows, i, row) {
		add_row(&table, bench->rows, row, strcmp(last, row_text(row, "workload")) != 0);
		last = row_text(row, "workload");
	}
	table_print(&table, out);
	if (bench->trace_count > 1)
		print_means(bench, out);
	fprintf(out,
		"\nAn op is one request. Each time is the median of %u samples, whose range is the spread.\nA speed-up is over the best peer.\n",
		bench->samples);
}
