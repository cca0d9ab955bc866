// SPDX-License-Identifier: GPL-2.0
/* The per-CPU caches, through the fast path: these arenas have no ledger. */
#include "core/layer/fast.h"
#include "base/random.h"
#include "fixture.h"

static const char *const specs[] = {
	"buddy:percpu=on",
	"buddy:min=256,percpu=on,cache=0",
	"slab:percpu=on",
	"slab:percpu=on,classes=fine,slab=1K,cache=8K",
	"slab:percpu=on,large=freelist,align=64",
};

static struct fixture *open_fast(struct kunit *test, const char *spec, u64 size)
{
	struct fixture *fixture = fixture_plan(test, &(struct arena_plan){ spec, size });

	KUNIT_ASSERT_TRUE(test, fixture->arena.fast != &percpu_off);
	return fixture;
}

static void bad_frees_are_refused_on_the_fast_path(struct kunit *test)
{
	for (u32 i = 0; i < ARRAY_SIZE(specs); i++) {
		struct arena *arena = &open_fast(test, specs[i], 256 * KIB)->arena;
		u8 *block = fast_alloc(arena, 512);

		KUNIT_EXPECT_EQ(test, fast_free(arena, block + 256), ALLOCLAB_INVALID_FREE);
		KUNIT_EXPECT_EQ(test, fast_free(arena, block + 1), ALLOCLAB_INVALID_FREE);
		KUNIT_EXPECT_EQ(test, fast_free(arena, arena->memory - 1), ALLOCLAB_INVALID_FREE);
		KUNIT_EXPECT_EQ(test, fast_free(arena, arena->memory + arena->size),
				ALLOCLAB_INVALID_FREE);
		KUNIT_EXPECT_EQ(test, fast_free(arena, NULL), ALLOCLAB_OK);
		KUNIT_EXPECT_EQ(test, fast_free(arena, block), ALLOCLAB_OK);
		KUNIT_EXPECT_EQ(test, fast_free(arena, block), ALLOCLAB_DOUBLE_FREE);
		KUNIT_EXPECT_TRUE(test, !fast_realloc(arena, block, 512));
	}
}

static void cached_blocks_come_back_before_a_request_fails(struct kunit *test)
{
	struct fixture *fixture = open_fast(test, "slab:percpu=on", 64 * KIB);
	struct arena *arena = &fixture->arena;

	for (u64 size = 16; size <= 4096; size *= 2)
		fast_free(arena, fast_alloc(arena, size));
	KUNIT_EXPECT_GT(test, fixture_stats(fixture).cached_bytes, 0ULL);
	KUNIT_EXPECT_TRUE(test, fast_alloc(arena, 64 * KIB) == arena->memory);
	KUNIT_EXPECT_EQ(test, fixture_stats(fixture).cached_bytes, 0ULL);
	KUNIT_EXPECT_EQ(test, fixture_stats(fixture).failed, 0ULL);
}

static void dumps_do_not_show_a_cached_block_as_live(struct kunit *test)
{
	struct fixture *fixture = open_fast(test, "slab:percpu=on,slab=128,cache=64", 1 * KIB);
	void *first = fast_alloc(&fixture->arena, 32);

	fast_alloc(&fixture->arena, 32);
	fast_free(&fixture->arena, first);
	KUNIT_EXPECT_STREQ(test, fixture_dump(fixture, ALLOCLAB_WALK_BITMAP),
			   "class 32 at 0: 0100\n");
	KUNIT_EXPECT_STREQ(test, fixture_dump(fixture, ALLOCLAB_WALK_BLOCKS),
			   "offset 32 size 32\n");
	KUNIT_EXPECT_TRUE(test, strstr(fixture_dump(fixture, ALLOCLAB_WALK_FREELIST),
				       "cached: 0+32\n") != NULL);
}

#define HELD 200

struct model {
	u8 *blocks[HELD];
	u32 sizes[HELD];
	struct alloclab_stats counts;
};

/* Each block is filled with its own number, so an overlap or a short copy shows as a wrong byte. */
static void random_step(struct fixture *fixture, struct model *model, u64 *seed)
{
	u32 n = random_below(seed, HELD), size = random_below(seed, 2 << random_below(seed, 13));
	u8 *old = model->blocks[n], *block = NULL;

	if (old && random_below(seed, 4)) {
		KUNIT_ASSERT_EQ(fixture->test, fast_free(&fixture->arena, old), ALLOCLAB_OK);
		model->counts.frees++;
		size = 0;
	} else {
		block = old ? fast_realloc(&fixture->arena, old, size) :
			      fast_alloc(&fixture->arena, size);
		model->counts.failed += !block;
		if (!block)
			return;
		model->counts.allocs += !old;
		model->counts.reallocs += !!old;
		for (u32 i = 0; i < min(size, model->sizes[n]); i++)
			if (block[i] != n)
				KUNIT_ASSERT_EQ(fixture->test, (u32)block[i], n);
		memset(block, n, size);
	}
	model->blocks[n] = block;
	model->sizes[n] = size;
}

static void counts_stay_exact_through_random_requests(struct kunit *test)
{
	for (u64 i = 0; i < ARRAY_SIZE(specs); i++) {
		struct fixture *fixture = open_fast(test, specs[i], 96 * KIB + 48);
		struct model *model = fixture_memory(test, sizeof(*model));
		struct alloclab_stats stats;
		u64 seed = i;

		for (u32 step = 0; step < 6000; step++) {
			random_step(fixture, model, &seed);
			if (step % 100 == 0)
				fixture_check(fixture);
		}
		stats = fixture_stats(fixture);
		KUNIT_EXPECT_EQ(test, stats.allocs, model->counts.allocs);
		KUNIT_EXPECT_EQ(test, stats.frees, model->counts.frees);
		KUNIT_EXPECT_EQ(test, stats.reallocs, model->counts.reallocs);
		KUNIT_EXPECT_EQ(test, stats.failed, model->counts.failed);
		KUNIT_EXPECT_EQ(test, stats.live_blocks, stats.allocs - stats.frees);

		for (u32 n = 0; n < HELD; n++)
			fast_free(&fixture->arena, model->blocks[n]);
		KUNIT_EXPECT_EQ(test, fixture_stats(fixture).now.granted_bytes, 0ULL);
		KUNIT_EXPECT_TRUE(test, fast_alloc(&fixture->arena, 64 * KIB) != NULL);
	}
}

static void a_cache_keeps_no_more_than_its_limit(struct kunit *test)
{
	struct fixture *fixture = open_fast(test, "buddy:percpu=on,cache=4K", 1 * MIB);
	void **blocks = fixture_memory(test, 1000 * sizeof(*blocks));

	for (u32 i = 0; i < 1000; i++)
		blocks[i] = fast_alloc(&fixture->arena, 16 << i % 7);
	for (u32 i = 0; i < 1000; i++) {
		KUNIT_ASSERT_EQ(test, fast_free(&fixture->arena, blocks[i]), ALLOCLAB_OK);
		KUNIT_ASSERT_LE(test, fixture_stats(fixture).cached_bytes, 4 * KIB);
	}
	KUNIT_EXPECT_GT(test, fixture_stats(fixture).cached_bytes, 0ULL);
}

static struct kunit_case percpu_cases[] = {
	KUNIT_CASE(bad_frees_are_refused_on_the_fast_path),
	KUNIT_CASE(cached_blocks_come_back_before_a_request_fails),
	KUNIT_CASE(dumps_do_not_show_a_cached_block_as_live),
	KUNIT_CASE(counts_stay_exact_through_random_requests),
	KUNIT_CASE(a_cache_keeps_no_more_than_its_limit),
	{},
};

static struct kunit_suite percpu_suite = { .name = "percpu", .test_cases = percpu_cases };
kunit_test_suite(percpu_suite);
