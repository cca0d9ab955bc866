// SPDX-License-Identifier: GPL-2.0
/* Words a simulation's steps and results. */
#include "run/cache/print.h"
#include "util/numeral.h"
#include "util/table.h"

#define WAYS_SHOWN 8

/* Ends a row with what came of one block, and what its set holds now. `evicted` may be NULL. */
static void print_block(const struct cache *cache, u64 block, const char *result,
			const u64 *evicted, FILE *out)
{
	u64 set = block & cache->set_mask;

	fprintf(out, " %10llu %5llu  %-9s", block, set, result);
	if (evicted)
		fprintf(out, " %10llu", *evicted);
	else
		fprintf(out, " %10s", "-");
	for (u32 way = 0; cache->ways <= WAYS_SHOWN && way < cache->ways; way++) {
		fputs(way ? " " : "  ", out);
		if (way < cache->sets[set].used)
			fprintf(out, "%llu", cache_block_at(cache, set, way));
		else
			fputc('-', out);
	}
	fputc('\n', out);
}

/* A trace may have no end, so the rows are printed as they come, at fixed widths. */
void cache_print_step(const struct level_step *step, void *arg)
{
	struct step_table *table = arg;
	const struct cache *cache = &step->level->cache;
	FILE *out = table->out;

	if (!table->accesses)
		fprintf(out, "%5s %12s %10s %5s  %-9s %10s%s\n", "#", "address", "block", "set",
			"result", "evicts", cache->ways <= WAYS_SHOWN ? "  the set holds" : "");
	if (step->first)
		fprintf(out, "%5llu %12llu", ++table->accesses, step->access->address);
	else
		fprintf(out, "%18s", "");
	print_block(cache, step->block, verdict_names[step->verdict],
		    step->outcome & TOUCH_EVICTED ? &cache->evicted : NULL, out);
	if (!(step->outcome & TOUCH_PREFETCHED))
		return;
	fprintf(out, "%18s", "");
	print_block(cache, step->block + 1, "prefetch",
		    step->outcome & TOUCH_PREFETCH_EVICTED ? &cache->prefetch_evicted : NULL, out);
}

void cache_note_outcome(const struct level_step *step, void *arg)
{
	outcome_string *outcome = arg;

	if (step->first)
		*vector_push(outcome) = 'H';
	if (step->verdict != VERDICT_HIT)
		outcome->items[outcome->count - 1] = 'M';
}

/* The curve goes flat once only cold misses are left; it ends there, or at the size asked for. */
static size_t curve_length(const struct hierarchy *hierarchy)
{
	const struct level *curve = hierarchy->curve.items;
	size_t length = hierarchy->curve.count;

	while (length > 1 && curve[length - 1].config.size > hierarchy->levels[0].config.size &&
	       level_misses(&curve[length - 2]) <= hierarchy->levels[0].verdicts[VERDICT_COLD])
		length--;
	return length;
}

/* With no accesses, there is no rate and no average. */
static struct numeral miss_rate(const struct level *level)
{
	struct numeral rate = { "-" };

	if (level_accesses(level))
		snprintf(rate.text, sizeof(rate.text), "%.2f%%", 100 * level_miss_rate(level));
	return rate;
}

static json_t *per_access_json(const struct level *level, double figure)
{
	return level_accesses(level) ? json_real(figure) : json_null();
}

static void print_curve(const struct hierarchy *hierarchy, FILE *out)
{
	struct table table = { 0 };

	table_row(&table);
	table_cell(&table, 6, "size");
	table_cell(&table, 12, "misses");
	table_cell(&table, 10, "miss rate");
	for (size_t i = 0; i < curve_length(hierarchy); i++) {
		const struct level *point = &hierarchy->curve.items[i];
		int bar = (int)(2 * level_miss_rate(point) * strlen(TABLE_BAR) + 1) / 2;

		table_row(&table);
		table_cell(&table, 6, "%s", SIZE(point->config.size));
		table_cell(&table, 12, "%llu", level_misses(point));
		table_cell(&table, 10, "%s", miss_rate(point).text);
		table_cell(&table, -1, " %.*s", bar, TABLE_BAR);
	}
	fputc('\n', out);
	table_print(&table, out);
}

void cache_print_totals(const struct hierarchy *hierarchy, FILE *out)
{
	for (u32 i = 0; i < hierarchy->depth; i++) {
		const struct level *level = &hierarchy->levels[i];
		const u64 *verdicts = level->verdicts;
		char buffer[ALLOCLAB_MESSAGE_MAX];
		struct text config = text_in(buffer, sizeof(buffer));

		cache_config_format(&level->config, &config);
		fprintf(out, "L%u: %s\n", i + 1, buffer);
		fprintf(out, "  accesses  %llu\n", level_accesses(level));
		fprintf(out, "  hits      %llu\n", verdicts[VERDICT_HIT]);
		fprintf(out, "  misses    %llu (%s): %llu cold, %llu capacity, %llu conflict\n",
			level_misses(level), miss_rate(level).text, verdicts[VERDICT_COLD],
			verdicts[VERDICT_CAPACITY], verdicts[VERDICT_CONFLICT]);
		fprintf(out, "  evictions %llu\n", level->cache.evictions);
		if (level->config.prefetch)
			fprintf(out, "  prefetches %llu\n", level->prefetches);
	}
	if (level_accesses(hierarchy->levels))
		fprintf(out, "average access time: %.2f cycles (",
			hierarchy_average_time(hierarchy));
	else
		fputs("average access time: - (", out);
	for (u32 i = 0; i < hierarchy->depth; i++)
		fprintf(out, "L%u %llu, ", i + 1, hierarchy->levels[i].config.time);
	fprintf(out, "memory %llu)\n", hierarchy->memory_time);
	if (hierarchy->curve.count)
		print_curve(hierarchy, out);
}

static json_t *level_json(const struct level *level)
{
	const struct cache_config *config = &level->config;
	const u64 *verdicts = level->verdicts;

	return json_pack(
		"{sI sI sI so sI sI sI sI sI sI sI sI sI ss}", "accesses", level_accesses(level),
		"hits", verdicts[VERDICT_HIT], "misses", level_misses(level), "miss_rate",
		per_access_json(level, level_miss_rate(level)), "cold", verdicts[VERDICT_COLD],
		"capacity", verdicts[VERDICT_CAPACITY], "conflict", verdicts[VERDICT_CONFLICT],
		"evictions", level->cache.evictions, "prefetches", level->prefetches, "size",
		config->size, "line", config->line, "ways", (u64)level->cache.ways, "sets",
		cache_config_sets(config), "policy", cache_policy_names[config->policy]);
}

json_t *cache_totals_json(const struct hierarchy *hierarchy)
{
	json_t *totals = level_json(&hierarchy->levels[0]);
	json_t *levels = json_array();

	for (u32 i = 0; i < hierarchy->depth; i++)
		json_array_append_new(levels, level_json(&hierarchy->levels[i]));
	json_object_set_new(totals, "average_access_time",
			    per_access_json(hierarchy->levels, hierarchy_average_time(hierarchy)));
	json_object_set_new(totals, "levels", levels);
	if (hierarchy->curve.count)
		json_object_set_new(totals, "curve", json_array());
	for (size_t i = 0; i < curve_length(hierarchy); i++) {
		const struct level *point = &hierarchy->curve.items[i];

		json_array_append_new(json_object_get(totals, "curve"),
				      json_pack("{sI sI so}", "size", point->config.size, "misses",
						level_misses(point), "miss_rate",
						per_access_json(point, level_miss_rate(point))));
	}
	return totals;
}
