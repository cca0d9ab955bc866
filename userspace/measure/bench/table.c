// SPDX-License-Identifier: GPL-2.0
/* The rows as a table, with each of ours set against the best peer on its workload. */
#include <math.h>

#include "measure/bench/workloads.h"
#include "base/env.h"

static const char *text_of(json_t *row, const char *key)
{
	return json_string_value(json_object_get(row, key));
}

/* 0 if the row has none. */
static double figure_of(json_t *row, const char *key)
{
	return json_number_value(json_object_get(row, key));
}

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
			allocator ? !strcmp(text_of(row, "allocator"), allocator) : is_peer(row);

		if (wanted && !strcmp(text_of(row, "workload"), workload) &&
		    (least == 0 || figure_of(row, key) < least))
			least = figure_of(row, key);
	}
	return least;
}

static void print_speedup(json_t *rows, json_t *row, const char *key, FILE *out)
{
	double peer = best(rows, text_of(row, "workload"), NULL, key);

	if (!is_peer(row) && peer > 0)
		fprintf(out, " %7.2fx", peer / figure_of(row, key));
	else
		fprintf(out, " %8s", "-");
}

static void print_row(json_t *rows, json_t *row, bool first, const int widths[2], FILE *out)
{
	char spread[64];

	snprintf(spread, sizeof(spread), "%.1f-%.1f", figure_of(row, "fastest_ns"),
		 figure_of(row, "slowest_ns"));
	fprintf(out, "%-*s  %-*s %8.2f %15s", widths[0], first ? text_of(row, "workload") : "",
		widths[1], text_of(row, "allocator"), figure_of(row, "ns_per_op"), spread);
	print_speedup(rows, row, "ns_per_op", out);
	if (figure_of(row, "instructions_per_op") > 0) {
		fprintf(out, " %9.1f", figure_of(row, "instructions_per_op"));
		print_speedup(rows, row, "instructions_per_op", out);
	}
	fputc('\n', out);
}

/* For each allocator that ran every trace. */
static void print_means(const struct bench *bench, int width, FILE *out)
{
	const char *heading = "\nGeometric means over the traces, in ns a request\n";
	json_t *row;
	size_t i;

	json_array_foreach(bench->rows, i, row) {
		const char *allocator = text_of(row, "allocator");
		double logs = 0;

		if (strcmp(text_of(row, "workload"), bench->traces[0].name) != 0)
			continue;
		for (size_t t = 0; t < bench->trace_count; t++)
			logs += log(
				best(bench->rows, bench->traces[t].name, allocator, "ns_per_op"));
		if (!isfinite(logs))
			continue;
		fprintf(out, "%s  %-*s %8.2f\n", heading, width, allocator,
			exp(logs / (double)bench->trace_count));
		heading = "";
	}
}

void bench_print(const struct bench *bench, FILE *out)
{
	int widths[2] = { strlen("workload"), strlen("allocator") };
	const char *last = "";
	bool counted = false;
	json_t *row;
	size_t i;

	json_array_foreach(bench->rows, i, row) {
		widths[0] = (int)max_t(u64, widths[0], strlen(text_of(row, "workload")));
		widths[1] = (int)max_t(u64, widths[1], strlen(text_of(row, "allocator")));
		counted |= figure_of(row, "instructions_per_op") > 0;
	}
	fprintf(out, "%-*s  %-*s %8s %15s %8s%s\n", widths[0], "workload", widths[1], "allocator",
		"ns/op", "spread", "speed-up", counted ? "  instr/op speed-up" : "");
	json_array_foreach(bench->rows, i, row) {
		print_row(bench->rows, row, strcmp(last, text_of(row, "workload")) != 0, widths,
			  out);
		last = text_of(row, "workload");
	}
	if (bench->trace_count > 1)
		print_means(bench, widths[1], out);
	fprintf(out,
		"\nAn op is one request. Each time is the median of %u samples, whose range is the spread.\nA speed-up is over the best peer.\n",
		bench->samples);
}
