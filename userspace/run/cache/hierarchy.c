// SPDX-License-Identifier: GPL-2.0
/* Passes batches of accesses down the levels. */
#include "run/cache/hierarchy.h"

#define BATCH	      1024
#define CURVE_STRETCH 64
/* What opt may hold, at 20 bytes or more each. */
#define FORESIGHT_LIMIT (1ULL << 27)

int hierarchy_add_level(struct hierarchy *hierarchy, const struct cache_config *config, char *why)
{
	u32 depth = hierarchy->depth;
	struct level *level = &hierarchy->levels[depth];
	int error = cache_config_check(config, why);

	if (error)
		return error;
	if (depth == MAX_LEVELS)
		return explain(why, -E2BIG, "there can be at most %d levels", MAX_LEVELS);
	if (depth && config->line < level[-1].config.line)
		return explain(why, -EINVAL,
			       "a %llu-byte line cannot fill a %llu-byte line of the level above",
			       config->line, level[-1].config.line);
	level_init(level, config, true);
	if (depth)
		level[-1].below = &hierarchy->missed[depth - 1];
	hierarchy->foresees |= config->policy == CACHE_OPT;
	hierarchy->depth++;
	return 0;
}

void hierarchy_add_curve(struct hierarchy *hierarchy)
{
	struct cache_config config = hierarchy->levels[0].config;
	u64 lines = cache_config_lines(&config);
	u64 most = min(min(lines * CURVE_STRETCH, CACHE_MAX_LINES), U64_MAX / config.line);

	while (lines % 2 == 0 && lines / 2 >= config.ways)
		lines /= 2;
	for (; lines <= most; lines *= 2) {
		config.size = lines * config.line;
		level_init(vector_push(&hierarchy->curve), &config, false);
	}
}

void hierarchy_destroy(struct hierarchy *hierarchy)
{
	for (u32 i = 0; i < hierarchy->depth; i++)
		level_destroy(&hierarchy->levels[i]);
	for (size_t i = 0; i < hierarchy->curve.count; i++)
		level_destroy(&hierarchy->curve.items[i]);
	for (u32 i = 0; i < MAX_LEVELS - 1; i++)
		free(hierarchy->missed[i].items);
	free(hierarchy->curve.items);
	free(hierarchy->batch.items);
}

static void run_batch(struct hierarchy *hierarchy)
{
	access_list *list = &hierarchy->batch;

	for (u32 i = 0; i < hierarchy->depth; i++) {
		struct level *level = &hierarchy->levels[i];
		u32 *future __free(free) = NULL;

		if (level->config.policy == CACHE_OPT)
			future = future_uses(list->items, list->count, &level->config);
		level_run(level, list->items, list->count, future);
		for (size_t point = 0; i == 0 && point < hierarchy->curve.count; point++)
			level_run(&hierarchy->curve.items[point], list->items, list->count, future);
		list->count = 0;
		list = level->below;
	}
}

static bool fits_foresight(const struct hierarchy *hierarchy)
{
	u32 shift = __ffs64(hierarchy->levels[0].config.line);
	u64 blocks = 0;

	for (size_t i = 0; i < hierarchy->batch.count; i++)
		blocks += access_blocks(&hierarchy->batch.items[i], shift);
	return blocks <= FORESIGHT_LIMIT;
}

void hierarchy_make_room(struct hierarchy *hierarchy)
{
	access_list *batch = &hierarchy->batch;

	if (!hierarchy->foresees) {
		run_batch(hierarchy);
	} else if (batch->count >= FORESIGHT_LIMIT) {
		hierarchy->too_long = true;
		batch->count = 0;
	}
	vector_reserve(batch, batch->count + BATCH);
}

int hierarchy_finish(struct hierarchy *hierarchy, char *why)
{
	if (hierarchy->foresees && (hierarchy->too_long || !fits_foresight(hierarchy)))
		return explain(
			why, -E2BIG,
			"opt holds the whole trace, and takes at most %llu accesses; use a part of it",
			FORESIGHT_LIMIT);
	run_batch(hierarchy);
	return 0;
}

double hierarchy_average_time(const struct hierarchy *hierarchy)
{
	const struct level *levels = hierarchy->levels;
	double cycles =
		(double)level_misses(&levels[hierarchy->depth - 1]) * hierarchy->memory_time;

	for (u32 i = 0; i < hierarchy->depth; i++)
		cycles += (double)level_accesses(&levels[i]) * levels[i].config.time;
	return cycles / max(level_accesses(levels), 1ULL);
}
