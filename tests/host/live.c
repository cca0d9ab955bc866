// SPDX-License-Identifier: GPL-2.0
/* The adapter's record of live payloads, against a byte for each word. */
#include "../common/test.h"
#include "core/plugin/live.h"

#define WORDS 200

static struct gaps model_gaps(const bool *used)
{
	struct gaps gaps = { 0 };
	u64 run = 0;

	for (u64 word = 0; word < WORDS; word++) {
		if (!used[word]) {
			run += PLUGIN_WORD;
			continue;
		}
		gaps = (struct gaps){ (word + 1) * PLUGIN_WORD, gaps.free_bytes + run,
				      .largest = max(gaps.largest, run) };
		run = 0;
	}
	return gaps;
}

TEST(gaps_agree_with_a_scan)
{
	u64 *sets = xcalloc(live_bytes(WORDS * PLUGIN_WORD), 1), seed = 1;
	struct arena arena = { 0 };
	struct heap heap = { .arena = &arena };
	struct live live = { 0 };
	bool used[WORDS] = { 0 };

	live_init(&live, sets, WORDS * PLUGIN_WORD);
	for (int round = 0; round < 20000; round++) {
		u64 word = random_below(&seed, WORDS), at = word * PLUGIN_WORD;
		struct block block = live_from(&live, at);
		struct gaps found = { 0 }, expected;
		bool add = !used[word];

		assert_int_equal(block.offset <= at, used[word]);
		if (add) {
			u64 most = min_t(u64, block.offset / PLUGIN_WORD, WORDS) - word;

			block = (struct block){ at, (1 + random_below(&seed, most)) * PLUGIN_WORD };
		}
		(add ? live_add : live_remove)(&live, block);
		memset(used + block.offset / PLUGIN_WORD, add, block.size / PLUGIN_WORD);
		if (random_below(&seed, 3))
			continue;
		live_gaps(&heap, &live, &found);
		expected = model_gaps(used);
		assert_memory_equal(&found, &expected, sizeof(found));
	}
	free(sets);
}
