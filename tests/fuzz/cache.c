// SPDX-License-Identifier: GPL-2.0
/* The cache simulator: a line of settings, then a pattern or a file of accesses. */
#include "run/cache/input.h"
#include "run/cache/pattern.h"
#include "fuzz.h"

/* Larger ones only take longer. */
#define MAX_LINES    512
#define MAX_ACCESSES 1000

static void feed(struct hierarchy *hierarchy, struct input input)
{
	char why[ALLOCLAB_MESSAGE_MAX] = "";
	struct pattern pattern;
	struct lines *lines;

	if (is_pattern(input.bytes)) {
		if (pattern_parse(&pattern, input.bytes, why))
			expect(*why);
		else if (pattern.matrix.rows * pattern.columns * pattern.passes <= MAX_ACCESSES)
			pattern_run(&pattern, hierarchy);
	} else if (!lines_open_memory("input", input.bytes, input.size, &lines, why)) {
		expect(!accesses_read(lines, hierarchy, why) || *why);
		lines_close(lines);
	}
}

FUZZ_TARGET(cache)
{
	struct cache_config config = { .size = 256, .line = 16, .ways = 2 };
	char *settings __free(free) = take_line(&input), why[ALLOCLAB_MESSAGE_MAX];
	struct hierarchy hierarchy = { 0 };

	hierarchy.rules = input.size & 1 ? RULES_CACHELAB : RULES_CACHEGRIND;
	if (!cache_config_parse(&config, settings, why) &&
	    cache_config_lines(&config) <= MAX_LINES) {
		expect(!hierarchy_add_level(&hierarchy, &config, why));
		expect(!hierarchy_add_level(&hierarchy, &config, why));
		feed(&hierarchy, input);
		expect(!hierarchy_finish(&hierarchy, why));
		expect(level_accesses(&hierarchy.levels[1]) == level_misses(&hierarchy.levels[0]));
	}
	hierarchy_destroy(&hierarchy);
}
