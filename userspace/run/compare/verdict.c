// SPDX-License-Identifier: GPL-2.0
/* Says which row wastes least and which costs least, by how much, and why others are left out. */
#include "run/compare/verdict.h"

#include "run/compare/rank.h"
#include "run/figures.h"
#include "util/numeral.h"

#define LABEL(row) row_label(row).text

/* The two rows with the least of a figure. Either may be NULL. */
struct leaders {
	const json_t *first;
	const json_t *second;
};

static void consider(struct leaders *leaders, const json_t *row, const char *key)
{
	if (!leaders->first || row_number(row, key) < row_number(leaders->first, key)) {
		leaders->second = leaders->first;
		leaders->first = row;
	} else if (!leaders->second || row_number(row, key) < row_number(leaders->second, key)) {
		leaders->second = row;
	}
}

/*
 * A collector that traces lets garbage fill the heap, so its footprint only follows the size. One
 * that counts references knows its residency without having collected.
 */
static bool shows_its_need(const json_t *rows, const json_t *row)
{
	enum exclusion exclusion = rank_exclusion(rows, row);

	if (!row_is_of_objects(row))
		return exclusion != EXCLUDED_FAILED && exclusion != EXCLUDED_UNUSED;
	return !exclusion && (row_frees_explicitly(row) ||
			      (row_has(row, "residency") && !row_number(row, "collections")));
}

static struct leaders by_footprint(const json_t *rows)
{
	struct leaders leaders = { 0 };
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		if (shows_its_need(rows, row))
			consider(&leaders, row, "footprint_bytes");
	return leaders;
}

/* Of the rows that may win, and that count their costs as `like` does. */
static struct leaders by_cost(const json_t *rows, const json_t *like, const char *key)
{
	struct leaders leaders = { 0 };
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		if (!rank_exclusion(rows, row) && rows_agree(row, like, "cost_unit") &&
		    row_has(row, key))
			consider(&leaders, row, key);
	return leaders;
}

/* Costs are ranked in the unit that most rows share. */
static const json_t *typical_row(const json_t *rows)
{
	const json_t *row, *other, *typical = NULL;
	size_t i, j, most = 0;

	json_array_foreach(rows, i, row) {
		size_t alike = 0;

		json_array_foreach(rows, j, other)
			alike += rows_agree(row, other, "cost_unit");
		if (alike > most && !rank_exclusion(rows, row)) {
			most = alike;
			typical = row;
		}
	}
	return typical;
}

/* Ends a line on the first of the leaders by naming the second. `base` is taken off both. */
static void print_second(struct leaders leaders, const char *key, double base,
			 struct numeral (*unit)(u64), FILE *out)
{
	double less = row_number(leaders.first, key) - base;
	double more = row_number(leaders.second, key) - base;

	if (leaders.second) {
		fprintf(out, ". Next is %s, with %s", LABEL(leaders.second), unit(more).text);
		if (less > 0 && more >= 1.005 * less)
			fprintf(out, ", %.*f times as much", more < 1.1 * less ? 2 : 1,
				more / less);
	}
	fputs(".\n", out);
}

/* A collector does not know how many bytes were live, so its footprint stands for its waste. */
static void print_waste(struct leaders leaders, FILE *out)
{
	const json_t *first = leaders.first;
	bool objects = row_is_of_objects(first);
	double live = objects ? 0 : row_number(first, "peak_live_bytes");
	double least = row_number(first, "footprint_bytes") - live;

	fprintf(out, "%s wastes least: ", LABEL(first));
	if (objects)
		fprintf(out, "it needs %s", BYTES(least));
	else
		fprintf(out, "%s, beside %s live", BYTES(least), BYTES(live));
	print_second(leaders, "footprint_bytes", live, numeral_bytes, out);
}

static void print_cost(struct leaders leaders, const char *key, const char *claim, FILE *out)
{
	const json_t *first = leaders.first;

	if (!first)
		return;
	fprintf(out, "%s %s: %s %s", LABEL(first), claim, COUNT(row_number(first, key)),
		row_text(first, "cost_unit"));
	print_second(leaders, key, 0, numeral_count, out);
}

/* Whether a row is cheaper than every one that needs less memory, which makes it a real choice. */
static bool is_trade_off(const json_t *rows, const json_t *row)
{
	const json_t *other;
	bool beats_one = false;
	size_t i;

	json_array_foreach(rows, i, other) {
		if (row_failed(other) || !rows_agree(row, other, "cost_unit") ||
		    row_number(other, "footprint_bytes") >= row_number(row, "footprint_bytes"))
			continue;
		if (row_number(other, "cost") <= row_number(row, "cost"))
			return false;
		beats_one = true;
	}
	return beats_one;
}

static void print_failure(const json_t *row, FILE *out)
{
	u64 failures = row_number(row, "failures"), needed = row_number(row, "size_needed");
	u64 too_small = row_number(row, "size_too_small");

	fprintf(out, "%s failed %s request%s", LABEL(row), COUNT(failures), PLURAL(failures));
	if (needed || too_small)
		fprintf(out, "; %s", size_advice(needed, too_small).text);
	fputs(".\n", out);
}

static void print_exclusion(const json_t *rows, const json_t *row, FILE *out)
{
	u64 leaked = row_number(row, "leaked_objects");

	switch (rank_exclusion(rows, row)) {
	case EXCLUDED_FAILED:
		print_failure(row, out);
		break;
	case EXCLUDED_WASTEFUL:
		if (is_trade_off(rows, row))
			fprintf(out,
				"%s costs less, %s %s, but needs %.1f times the least footprint.\n",
				LABEL(row), COUNT(row_number(row, "cost")),
				row_text(row, "cost_unit"),
				row_number(row, "footprint_bytes") /
					row_number(by_footprint(rows).first, "footprint_bytes"));
		break;
	case EXCLUDED_RETAINS:
		fprintf(out, "%s costs %s %s, but ends with %s cached or dead.\n", LABEL(row),
			COUNT(row_number(row, "cost")), row_text(row, "cost_unit"),
			BYTES(row_number(row, "cached_or_dead_bytes_at_end")));
		break;
	case EXCLUDED_LEAKED:
		fprintf(out, "%s leaks %s object%s.\n", LABEL(row), COUNT(leaked), PLURAL(leaked));
		break;
	case EXCLUDED_IDLE:
		fprintf(out, "%s never had to collect; a smaller --size would try it.\n",
			LABEL(row));
		break;
	case EXCLUDED_UNUSED:
	case NOT_EXCLUDED:
		break;
	}
}

void verdict_print(const json_t *rows, FILE *out)
{
	const json_t *typical = typical_row(rows), *row;
	struct leaders leanest = by_footprint(rows);
	bool ranked = json_array_size(rows) > 1;
	size_t i;

	if (ranked && leanest.first)
		print_waste(leanest, out);
	else if (ranked && typical)
		fputs("These collectors fill any heap; --sweep shows how small a one will do for each.\n",
		      out);
	if (ranked && typical) {
		if (!row_is_of_objects(typical))
			fputs("Within 25% of that footprint, ", out);
		print_cost(by_cost(rows, typical, "cost"), "cost", "costs least", out);
		print_cost(by_cost(rows, typical, "max_pause_work"), "max_pause_work",
			   "has the shortest pauses", out);
	}
	json_array_foreach(rows, i, row) {
		print_exclusion(rows, row, out);
		if (typical && !row_failed(row) && !rows_agree(row, typical, "cost_unit"))
			fprintf(out,
				"%s counts its cost in %s, which cannot be ranked against %s.\n",
				LABEL(row), row_text(row, "cost_unit"),
				row_text(typical, "cost_unit"));
	}
}

json_t *verdict_json(const json_t *rows)
{
	const json_t *typical = typical_row(rows), *any = json_array_get(rows, 0);
	const json_t *cheapest = typical ? by_cost(rows, typical, "cost").first : NULL;

	return must(json_pack("{sO sO sO? sO?}", "input", json_object_get(any, "input"), "size",
			      json_object_get(any, "size"), "wastes_least",
			      json_object_get(by_footprint(rows).first, "allocator"), "costs_least",
			      json_object_get(cheapest, "allocator")));
}
