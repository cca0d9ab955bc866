// SPDX-License-Identifier: GPL-2.0
/* The exercise on cache replacement: one string of references under four policies. */
#include "run/cache/hierarchy.h"
#include "course/quiz/quiz.h"

#define REFERENCES 14
#define MAX_LINES  4

static const enum cache_policy policies[] = { CACHE_FIFO, CACHE_LRU, CACHE_MRU, CACHE_OPT };

/* The textbooks' picture: a column for each reference, and a row for each line. */
struct chart {
	char held[MAX_LINES][REFERENCES];
	char outcome[REFERENCES];
	int columns;
};

static void add_column(const struct level_step *step, void *arg)
{
	const struct cache *cache = &step->level->cache;
	struct chart *chart = arg;

	for (u32 way = 0; way < cache->ways; way++)
		chart->held[way][chart->columns] =
			way < cache->sets[0].used ? '0' + cache_block_at(cache, 0, way) : '-';
	chart->outcome[chart->columns++] = step->verdict == VERDICT_HIT ? 'H' : 'M';
}

static void print_row(FILE *out, const char *label, const char *cells)
{
	fprintf(out, "  %-8s", label);
	for (int i = 0; i < REFERENCES; i++)
		fprintf(out, " %2c", cells[i]);
	fputc('\n', out);
}

/* Returns the number of misses. */
static u64 solve(FILE *out, const char *references, u64 lines, enum cache_policy policy)
{
	struct cache_config config = {
		.size = lines, .line = 1, .ways = CACHE_FULL, .policy = policy
	};
	struct hierarchy hierarchy = { 0 };
	char why[ALLOCLAB_MESSAGE_MAX];
	struct chart chart = { 0 };
	u64 misses;

	hierarchy_add_level(&hierarchy, &config, why);
	hierarchy.levels[0].observe = add_column;
	hierarchy.levels[0].arg = &chart;
	for (int i = 0; i < REFERENCES; i++)
		hierarchy_access(&hierarchy, references[i] - '0', 1);
	hierarchy_finish(&hierarchy, why);
	misses = level_misses(&hierarchy.levels[0]);
	hierarchy_destroy(&hierarchy);

	fprintf(out, "%s: %llu misses\n", cache_policy_names[policy], misses);
	print_row(out, "block", references);
	for (u64 way = 0; way < lines; way++)
		print_row(out, way ? "" : "holds", chart.held[way]);
	print_row(out, "", chart.outcome);
	fputc('\n', out);
	return misses;
}

bool quiz_on_cache(struct quiz *quiz)
{
	u64 lines = pick(quiz, 3, MAX_LINES), misses[CACHE_POLICIES];
	char references[REFERENCES], blanks[REFERENCES];

	/* A block never follows itself, since that is a hit under any policy. */
	for (u64 i = 0, block = 0; i < REFERENCES; i++) {
		block = (block + pick(quiz, 1, lines + 1)) % (lines + 2);
		references[i] = '1' + block;
	}
	fprintf(quiz->sheet,
		"A fully associative cache has %llu lines, and starts empty. When it is full, fifo\n"
		"gives up the block that came in first, lru the one unused for longest, mru the one\n"
		"used last, and opt the one that is needed furthest in the future.\n\n"
		"Mark each reference as a hit (H) or a miss (M), and count each policy's misses.\n\n",
		lines);
	print_row(quiz->sheet, "block", references);
	memset(blanks, '_', sizeof(blanks));
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++) {
		print_row(quiz->sheet, cache_policy_names[policies[i]], blanks);
		misses[policies[i]] = solve(quiz->answers, references, lines, policies[i]);
	}
	fputs("Among blocks that are never needed again, opt may give up any.\n", quiz->answers);
	return misses[CACHE_FIFO] != misses[CACHE_LRU] &&
	       misses[CACHE_OPT] < min(misses[CACHE_FIFO], misses[CACHE_LRU]);
}
