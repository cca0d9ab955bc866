// SPDX-License-Identifier: GPL-2.0
/* Seeded random runs in which each allocator must place every block just where its model does. */
#include "base/random.h"
#include "fixture.h"
#include "model.h"

#define MAX_LIVE 64

struct trial {
	const char *spec;
	u64 size;
	u64 max_request;
	const struct model_rules *rules;
	struct model_options options;
};

static const struct trial trials[] = {
	{ "bump", 100000, 900, &bump_rules, { .align = 16 } },
	{ "bump:align=1", 9999, 99, &bump_rules, { .align = 1 } },
	{ "pool:size=40", 1500, 40, &pool_rules, { .align = 16, .unit = 48 } },
	{ "bitmap", 300 * KIB, 80 * KIB, &bitmap_rules, { .align = 16, .unit = KIB } },
	{ "bitmap:chunk=16", 16000, 2500, &bitmap_rules, { .align = 16, .unit = 16 } },
	{ "bitmap:chunk=4", 4001, 500, &bitmap_rules, { .align = 16, .unit = 4 } },
	{ "bitmap:chunk=32,round=pow2",
	  32000,
	  3000,
	  &bitmap_rules,
	  { .align = 16, .unit = 32, .pow2 = true } },
	{ "buddy", 16 * KIB, 4000, &buddy_rules, { .align = 16, .unit = 16 } },
	{ "buddy", 11111, 2000, &buddy_rules, { .align = 16, .unit = 16 } },
	{ "buddy:min=128", 30000, 5000, &buddy_rules, { .align = 16, .unit = 128 } },
	{ "slab:slab=1K", 32 * KIB, 3000, &slab_rules, { .align = 16, .unit = KIB } },
	{ "slab:slab=128,keep=1", 3000, 150, &slab_rules, { .align = 16, .unit = 128, .keep = 1 } },
	{ "slab:slab=512,keep=2,classes=fine",
	  12345,
	  400,
	  &slab_rules,
	  { .align = 16, .unit = 512, .keep = 2, .fine = true } },
};

static void expect_same_list(struct fixture *fixture, const struct model *model)
{
	union alloclab_record record;
	u64 cursor = 0, index = 0;

	for (; arena_walk(&fixture->arena, ALLOCLAB_WALK_FREELIST, &cursor, &record, 1); index++) {
		KUNIT_ASSERT_EQ(fixture->test, record.extent.offset, model->free[index].start);
		KUNIT_ASSERT_EQ(fixture->test, record.extent.size, model->free[index].size);
	}
	KUNIT_ASSERT_EQ(fixture->test, index, model->count);
}

static struct piece alloc_in_both(struct fixture *fixture, const struct trial *trial,
				  struct model *model, u64 *seed)
{
	u64 size = 1 + (random_below(seed, trial->max_request) >> random_below(seed, 5));
	u64 align = trial->options.align;
	struct alloclab_result result;
	struct piece block;

	if (trial->rules != &pool_rules && !random_below(seed, 8))
		align <<= random_below(seed, 5);
	result = ask(fixture, ALLOC, .size = size, .align = align);
	block = trial->rules->alloc(model, size, align);
	KUNIT_ASSERT_EQ_MSG(fixture->test, result.offset, block.size ? block.start : ALLOCLAB_NONE,
			    "%s: alloc %llu align=%llu", trial->spec, size, align);
	KUNIT_ASSERT_EQ(fixture->test, result.size, block.size);
	if (trial->rules == &freelist_rules)
		KUNIT_ASSERT_EQ_MSG(fixture->test, result.searched, model->searched, "%s",
				    trial->spec);
	return block;
}

static void run_trial(struct kunit *test, const struct trial *trial, u32 steps)
{
	struct fixture *fixture = fixture_open(test, trial->spec, trial->size);
	struct model *model = fixture_memory(test, sizeof(*model));
	struct piece *live = fixture_memory(test, MAX_LIVE * sizeof(*live));
	u64 seed = random_stir(trial->size, trial->spec, strlen(trial->spec));

	model->options = trial->options;
	model->size = trial->size;
	if (trial->rules->start)
		trial->rules->start(model);
	for (u32 step = 0; step < steps; step++) {
		struct piece *block =
			&live[random_below(&seed, min_t(u64, 4 + step / 2, MAX_LIVE))];

		fixture->unchecked = step % 8;
		if (block->size) {
			must_free(fixture, block->start);
			trial->rules->free(model, *block);
			block->size = 0;
		} else {
			*block = alloc_in_both(fixture, trial, model, &seed);
		}
		if (trial->rules == &freelist_rules && step % 16 == 0)
			expect_same_list(fixture, model);
	}
	fixture_close(fixture);
}

static void describe_trial(const struct trial *trial, char *description)
{
	snprintf(description, KUNIT_PARAM_DESC_SIZE, "%s in %llu", trial->spec, trial->size);
}

KUNIT_ARRAY_PARAM(trial, trials, describe_trial);

static void blocks_go_where_the_model_puts_them(struct kunit *test)
{
	run_trial(test, test->param_value, 400 * EFFORT);
}

static const char *const policies[][2] = {
	{ "first", "addr" }, { "first", "lifo" }, { "first", "fifo" }, { "first", "size" },
	{ "next", "addr" },  { "next", "lifo" },  { "next", "fifo" },  { "next", "size" },
	{ "best", "addr" },  { "best", "lifo" },  { "best", "fifo" },  { "best", "size" },
	{ "worst", "addr" }, { "worst", "lifo" }, { "worst", "fifo" }, { "worst", "size" },
};

static void describe_policy(const char *const (*policy)[2], char *description)
{
	snprintf(description, KUNIT_PARAM_DESC_SIZE, "fit=%s,order=%s", (*policy)[0], (*policy)[1]);
}

KUNIT_ARRAY_PARAM(policy, policies, describe_policy);

/* The bits of `variant` pick the other options. At align=1 the arena spans three index levels. */
static void a_free_list_is_walked_as_the_model_walks_it(struct kunit *test)
{
	const char *const *policy = test->param_value;
	char spec[ALLOCLAB_SPEC_MAX];

	for (u32 variant = 0; variant < 8; variant++) {
		struct trial trial = { spec,
				       6007,
				       500,
				       &freelist_rules,
				       { .align = variant & 1 ? 1 : 16,
					 .header = variant % 3 * 5,
					 .fit = policy[0][0],
					 .order = policy[1][0],
					 .apart = variant & 2,
					 .high = variant & 4 } };

		snprintf(spec, sizeof(spec),
			 "freelist:fit=%s,order=%s,align=%llu,header=%llu,coalesce=%s,split=%s",
			 policy[0], policy[1], trial.options.align, trial.options.header,
			 trial.options.apart ? "off" : "on", trial.options.high ? "high" : "low");
		run_trial(test, &trial, 60 * EFFORT);
	}
}

static struct kunit_case placement_cases[] = {
	KUNIT_CASE_PARAM(blocks_go_where_the_model_puts_them, trial_gen_params),
	KUNIT_CASE_PARAM(a_free_list_is_walked_as_the_model_walks_it, policy_gen_params),
	{ NULL },
};

static struct kunit_suite placement_suite = { .name = "placement", .test_cases = placement_cases };
kunit_test_suite(placement_suite);
