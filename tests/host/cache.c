// SPDX-License-Identifier: GPL-2.0
/* Holds the cache simulator to a slow and obvious model of a cache, on random traces. */
#include "../common/test.h"
#include "input/digits.h"
#include "run/cache/hierarchy.h"

#define ACCESSES  1500
#define MAX_LINES 32

struct touches {
	u64 block[4 * ACCESSES];
	size_t count;
};

struct model {
	u64 sets;
	u64 ways;
	struct {
		u64 block;
		u64 loaded; /* this and the next: a time from 1 */
		u64 used;
	} line[MAX_LINES];
	u64 clock;
	u64 evictions;
};

static u64 next_use(const struct touches *touches, size_t now, u64 block)
{
	while (++now < touches->count && touches->block[now] != block)
		;
	return now;
}

/* Returns whether the block missed. The line with the highest score goes. */
static bool model_touch(struct model *model, enum cache_policy policy,
			const struct touches *touches, size_t now, bool prefetch)
{
	u64 block = touches->block[now] + prefetch;
	u64 first = block % model->sets * model->ways, victim = first;
	s64 best = INT64_MIN;

	for (u64 i = first; i < first + model->ways; i++) {
		s64 score = policy == CACHE_LRU	 ? -model->line[i].used :
			    policy == CACHE_MRU	 ? model->line[i].used :
			    policy == CACHE_FIFO ? -model->line[i].loaded :
						   next_use(touches, now, model->line[i].block);

		if (model->line[i].loaded && model->line[i].block == block) {
			if (!prefetch)
				model->line[i].used = ++model->clock;
			return false;
		}
		if (!model->line[i].loaded)
			score = INT64_MAX;
		if (score > best) {
			best = score;
			victim = i;
		}
	}
	model->evictions += model->line[victim].loaded != 0;
	model->line[victim].block = block;
	model->line[victim].loaded = model->line[victim].used = ++model->clock;
	return true;
}

static enum verdict model_classify(struct model *real, struct model *ideal,
				   const struct cache_config *config, const struct touches *touches,
				   size_t now)
{
	bool missed = model_touch(real, config->policy, touches, now, false);
	bool ideal_missed = model_touch(ideal, config->policy, touches, now, false);

	if (config->prefetch && missed)
		model_touch(real, config->policy, touches, now, true);
	if (config->prefetch && ideal_missed)
		model_touch(ideal, config->policy, touches, now, true);
	if (!missed)
		return VERDICT_HIT;
	for (size_t before = 0; before < now; before++)
		if (touches->block[before] == touches->block[now])
			return ideal_missed ? VERDICT_CAPACITY : VERDICT_CONFLICT;
	return VERDICT_COLD;
}

/* Checks one level, and leaves in the list just the accesses that missed. */
static void check_level(const struct level *level, struct access *accesses, size_t *count)
{
	const struct cache_config *config = &level->config;
	struct model real = { cache_config_sets(config), level->cache.ways };
	struct model ideal = { 1, cache_config_lines(config) };
	u32 shift = __ffs64(config->line);
	struct touches touches = { .count = 0 };
	u64 verdicts[VERDICTS] = { 0 };
	size_t now = 0, missed = 0;

	for (size_t i = 0; i < *count; i++)
		for (u64 n = 0; n < access_blocks(&accesses[i], shift); n++)
			touches.block[touches.count++] = (accesses[i].address >> shift) + n;
	for (size_t i = 0; i < *count; i++) {
		enum verdict verdict = VERDICT_HIT;

		for (u64 n = 0; n < access_blocks(&accesses[i], shift); n++)
			verdict = max(verdict,
				      model_classify(&real, &ideal, config, &touches, now++));
		verdicts[verdict]++;
		if (verdict != VERDICT_HIT)
			accesses[missed++] = accesses[i];
	}
	assert_memory_equal(level->verdicts, verdicts, sizeof(verdicts));
	assert_int_equal(level->cache.evictions, real.evictions);
	*count = missed;
}

static struct cache_config random_config(u64 *random, u64 line)
{
	static const enum cache_policy policies[] = { CACHE_LRU, CACHE_FIFO, CACHE_MRU, CACHE_OPT };
	struct cache_config config = { .line = line, .ways = 1 + random_below(random, 8) };

	config.size = line * config.ways << random_below(random, 3);
	config.policy = policies[random_below(random, ARRAY_SIZE(policies))];
	return config;
}

static void check_random_trace(u64 random, bool prefetch)
{
	struct cache_config upper = random_config(&random, 8), lower = random_config(&random, 16);
	struct hierarchy hierarchy = { 0 };
	struct access accesses[ACCESSES];
	size_t count = ACCESSES;

	/* Opt may drop any block that is never used again, and prefetch makes the choice matter. */
	upper.prefetch = prefetch && upper.policy != CACHE_OPT;
	assert_ok(hierarchy_add_level(&hierarchy, &upper, why));
	assert_ok(hierarchy_add_level(&hierarchy, &lower, why));
	for (size_t i = 0; i < count; i++) {
		u64 region = random_below(&random, 3) << 40;

		accesses[i] = (struct access){ region + random_below(&random, 150),
					       1 + random_below(&random, 12) };
		hierarchy_access(&hierarchy, accesses[i].address, accesses[i].size);
	}
	assert_ok(hierarchy_finish(&hierarchy, why));

	check_level(&hierarchy.levels[0], accesses, &count);
	assert_int_equal(level_accesses(&hierarchy.levels[1]), count);
	if (!upper.prefetch)
		check_level(&hierarchy.levels[1], accesses, &count);
	hierarchy_destroy(&hierarchy);
}

TEST(two_levels_agree_with_the_model)
{
	for (u64 seed = 0; seed < 40; seed++)
		check_random_trace(seed, false);
}

TEST(prefetch_agrees_with_the_model)
{
	for (u64 seed = 100; seed < 120; seed++)
		check_random_trace(seed, true);
}

TEST(numbers_read_as_they_were_printed)
{
	char buffer[48] = "9999999999999999", *text = buffer + 16;
	u64 random = 1, read;

	for (int i = 0; i < 20000; i++) {
		u64 number = random_next(&random) >> i % 64, base = i % 3 ? 16 : 10;
		int length =
			sprintf(text, (const char *[]){ "%llu", "%llx", "%llX" }[i % 3], number);
		char *damaged = text + random_below(&random, length);

		assert_true(read_number(text, text + length, base, &read));
		assert_int_equal(read, number);
		*damaged = random_next(&random);
		if (!(base == 16 ? isxdigit((u8)*damaged) : isdigit((u8)*damaged)))
			assert_false(read_number(text, text + length, base, &read));
	}
	assert_false(read_number(text, stpcpy(text, "18446744073709551616"), 10, &read));
	assert_false(read_number(text, stpcpy(text, "10000000000000000"), 16, &read));
}
