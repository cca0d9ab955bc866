// SPDX-License-Identifier: GPL-2.0
/* Reads, checks and words a cache's configuration. */
#include "run/cache/config.h"
#include "util/memory.h"

const char *const cache_policy_names[CACHE_POLICIES] = { "lru", "fifo", "mru", "random", "opt" };

static int set_policy(struct cache_config *config, const char *value, char *why)
{
	for (int policy = 0; policy < CACHE_POLICIES; policy++) {
		if (!strcasecmp(value, cache_policy_names[policy])) {
			config->policy = policy;
			return 0;
		}
	}
	return explain(why, -EINVAL, "policy: '%s' is not one of lru, fifo, mru, random, opt",
		       value);
}

static int set_ways(struct cache_config *config, const char *value, char *why)
{
	if (!strcasecmp(value, "full"))
		config->ways = CACHE_FULL;
	else if (parse_size(value, strlen(value), &config->ways) || !config->ways)
		return explain(why, -EINVAL, "ways: '%s' is neither a number from 1 nor 'full'",
			       value);
	return 0;
}

static int set_prefetch(struct cache_config *config, const char *value, char *why)
{
	config->prefetch = !strcasecmp(value, "on");
	if (!config->prefetch && strcasecmp(value, "off"))
		return explain(why, -EINVAL, "prefetch: '%s' is neither on nor off", value);
	return 0;
}

int cache_config_set(struct cache_config *config, const char *key, const char *value, char *why)
{
	if (!strcasecmp(key, "size"))
		return read_size(key, WORD(value), 1, U64_MAX, &config->size, why);
	if (!strcasecmp(key, "line"))
		return read_size(key, WORD(value), 1, U64_MAX, &config->line, why);
	if (!strcasecmp(key, "time"))
		return read_size(key, WORD(value), 0, U64_MAX, &config->time, why);
	if (!strcasecmp(key, "seed"))
		return read_size(key, WORD(value), 0, U64_MAX, &config->seed, why);
	if (!strcasecmp(key, "ways"))
		return set_ways(config, value, why);
	if (!strcasecmp(key, "policy"))
		return set_policy(config, value, why);
	if (!strcasecmp(key, "prefetch"))
		return set_prefetch(config, value, why);
	return explain(
		why, -EINVAL,
		"a cache has no '%s'; it has size, line, ways, policy, time, seed and prefetch",
		key);
}

int cache_config_parse(struct cache_config *config, const char *string, char *why)
{
	char *copy __free(free) = xstrdup(string);
	int error = 0;

	for (char *rest = copy, *pair; !error && (pair = strsep(&rest, ", "));) {
		char *key = strsep(&pair, "=");

		if (pair)
			error = cache_config_set(config, key, pair, why);
		else if (*key)
			error = cache_config_set(config, "size", key, why);
	}
	return error ?: cache_config_check(config, why);
}

int cache_config_check(const struct cache_config *config, char *why)
{
	u64 lines = cache_config_lines(config);

	if (!is_power_of_2(config->line))
		return explain(
			why, -EINVAL,
			"a line of %llu bytes is not a power of two, so no address bits give the offset in it",
			config->line);
	if (!lines)
		return explain(why, -EINVAL,
			       "a cache of %llu bytes is smaller than one %llu-byte line",
			       config->size, config->line);
	if (config->size % config->line)
		return explain(why, -EINVAL,
			       "a size of %llu bytes is not a multiple of the %llu-byte line",
			       config->size, config->line);
	if (lines > CACHE_MAX_LINES)
		return explain(why, -E2BIG, "%llu lines are more than the limit of %llu", lines,
			       CACHE_MAX_LINES);
	if (config->ways > lines)
		return explain(why, -EINVAL, "%llu ways are more than the cache's %llu lines",
			       config->ways, lines);
	if (config->ways != CACHE_FULL && lines % config->ways)
		return explain(why, -EINVAL, "%llu lines do not divide into sets of %llu ways",
			       lines, config->ways);
	if (!is_power_of_2(cache_config_sets(config)))
		return explain(
			why, -EINVAL,
			"%llu lines in %llu ways make %llu sets, which is not a power of two, so no address bits pick the set",
			lines, config->ways, cache_config_sets(config));
	return 0;
}

void cache_config_format(const struct cache_config *config, struct text *text)
{
	u64 sets = cache_config_sets(config);

	text_add_size(text, config->size);
	text_add(text, "%s, %llu-byte lines, ", config->size % 1024 ? " bytes" : "", config->line);
	if (sets == 1)
		text_add(text, "fully associative");
	else if (config->ways == 1)
		text_add(text, "direct-mapped, %llu sets", sets);
	else
		text_add(text, "%llu ways, %llu sets", config->ways, sets);
	text_add(text, ", %s%s", cache_policy_names[config->policy],
		 config->prefetch ? ", next-line prefetch" : "");
}
