// SPDX-License-Identifier: GPL-2.0
/* Picks the best of each figure, among the rows that earned it. */
#include "run/compare/rank.h"

#include "util/memory.h"

/* The share of a footprint that may go to waste, in a row that still wins. */
#define TOLERANCE 0.25

static const struct criterion {
	const char *key;
	int better; /* 1 if more is, -1 if less is */
	bool blocks_only;
} criteria[] = {
	{ "utilisation", 1, true },
	{ "internal_fragmentation", -1, true },
	{ "external_fragmentation", -1, true },
	{ "max_pause_work", -1 },
	{ "efficiency", 1 },
	{ "cache_misses", -1 },
	{ "cache_miss_rate", -1, true }, /* a collector lowers it by making more accesses */
	{ "cost", -1 },
	{ "time_ns", -1 },
};

static bool is_wasteful(const json_t *rows, const json_t *row)
{
	const json_t *other;
	size_t i;

	json_array_foreach(rows, i, other)
		if (!row_failed(other) &&
		    row_number(row, "footprint_bytes") >
			    (1 + TOLERANCE) * row_number(other, "footprint_bytes"))
			return true;
	return false;
}

/* Collectors are given the same heap to fill, so their footprints do not set them apart. */
static enum exclusion exclusion_with_objects(const json_t *row)
{
	if (row_number(row, "leaked_objects"))
		return EXCLUDED_LEAKED;
	if (row_frees_explicitly(row) || row_number(row, "collections") ||
	    row_number(row, "freed_objects"))
		return NOT_EXCLUDED;
	return EXCLUDED_IDLE;
}

enum exclusion rank_exclusion(const json_t *rows, const json_t *row)
{
	if (row_failed(row))
		return EXCLUDED_FAILED;
	if (!row_number(row, "allocs"))
		return EXCLUDED_UNUSED;
	if (row_is_of_objects(row))
		return exclusion_with_objects(row);
	if (is_wasteful(rows, row))
		return EXCLUDED_WASTEFUL;
	if (row_number(row, "cached_or_dead_bytes_at_end") >
	    TOLERANCE * row_number(row, "footprint_bytes"))
		return EXCLUDED_RETAINS;
	return NOT_EXCLUDED;
}

/* A winner is beaten by no row that may win, and is at least as good as some other. */
static bool wins(const json_t *rows, const json_t *row, const struct criterion *criterion)
{
	bool beats_one = json_array_size(rows) == 1;
	const json_t *other;
	size_t i;

	if (!row_has(row, criterion->key) || (criterion->blocks_only && row_is_of_objects(row)))
		return false;
	json_array_foreach(rows, i, other) {
		double lead = row_number(row, criterion->key) - row_number(other, criterion->key);

		if (other == row ||
		    (!strcmp(criterion->key, "cost") && !rows_agree(row, other, "cost_unit")))
			continue;
		if (!row_has(other, criterion->key) || criterion->better * lead >= 0)
			beats_one = true;
		else if (!rank_exclusion(rows, other))
			return false;
	}
	return beats_one;
}

void rank_mark_best(json_t *rows)
{
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		json_t *best = must(json_array());
		bool may_win = !rank_exclusion(rows, row);

		for (size_t n = 0; may_win && n < ARRAY_SIZE(criteria); n++)
			if (wins(rows, row, &criteria[n]))
				json_array_append_new(best, json_string(criteria[n].key));
		json_object_set_new(row, "best", best);
	}
}

bool rank_is_marked(const json_t *row, const char *key)
{
	const json_t *best;
	size_t i;

	json_array_foreach(json_object_get(row, "best"), i, best)
		if (!strcmp(json_string_value(best), key))
			return true;
	return false;
}
