// SPDX-License-Identifier: GPL-2.0
/* Reading sizes and SPECs as users type them, and the messages for those that are wrong. */
#include "core/registry.h"
#include "fixture.h"

static void sizes_are_read_in_each_notation(struct kunit *test)
{
	static const struct {
		const char *word;
		int error;
		u64 size;
	} cases[] = {
		{ "100", 0, 100 },
		{ "0x40", 0, 64 },
		{ "4k", 0, 4 * KIB },
		{ "4KiB", 0, 4 * KIB },
		{ "64M", 0, 64 * MIB },
		{ "0xffffffffffffffff", 0, U64_MAX },
		{ "18446744073709551616", -ERANGE },
		{ "17179869184G", -ERANGE },
		{ "", -EINVAL },
		{ "-1", -EINVAL },
		{ "0x", -EINVAL },
		{ "4Q", -EINVAL },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		u64 size = 0;
		int error = parse_size(cases[i].word, strlen(cases[i].word), &size);

		KUNIT_EXPECT_EQ_MSG(test, error, cases[i].error, "%s", cases[i].word);
		KUNIT_EXPECT_EQ(test, error ? 0 : size, cases[i].size);
	}
}

static void a_spec_comes_back_in_its_shortest_form(struct kunit *test)
{
	static const char *const cases[][2] = {
		{ "buddy:min=16,align=16", "buddy" },
		{ " Slab : KEEP = 1 , slab=0x80, ", "slab:slab=128,keep=1" },
		{ "slab:threshold=2048", "slab" },
		{ "freelist:guard=on,coalesce=off,fit=best",
		  "freelist:fit=best,coalesce=off,guard=on" },
		{ "bitmap:chunk=4096", "bitmap:chunk=4K" },
	};
	char *why = fixture_memory(test, ALLOCLAB_MESSAGE_MAX), shortest[ALLOCLAB_SPEC_MAX];

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct text text = text_in(shortest, sizeof(shortest));
		struct spec spec;

		KUNIT_ASSERT_EQ_MSG(test, spec_parse(&spec, cases[i][0], why), 0, "%s", why);
		spec_format(&spec, &text);
		allocator_put(spec.allocator);
		KUNIT_EXPECT_STREQ(test, shortest, cases[i][1]);
	}
}

static void a_bad_plan_is_refused_with_its_cause(struct kunit *test)
{
	static const struct {
		const char *spec;
		u64 size;
		const char *cause;
	} cases[] = {
		{ "budy", KIB, "buddy, slab, segfit" },
		{ "freelist:fits=best", KIB, "fit, order, coalesce, header, split, align, guard" },
		{ "freelist:fit=good", KIB, "first, next, best, worst" },
		{ "buddy:min=24", KIB, "power of two" },
		{ "buddy:min=32,min=64", KIB, "twice" },
		{ "pool:size=0", KIB, "from 1" },
		{ "segfit:percpu=on", KIB, "no option 'percpu'" },
		{ "slab:threshold=8K", KIB, "does not fit" },
		{ "buddy", 15, "from 16 bytes" },
		{ "freelist:align=1", 8ULL << 30, "to 4G" },
	};
	char why[ALLOCLAB_MESSAGE_MAX];

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct arena_plan plan = { .spec = cases[i].spec, .size = cases[i].size };

		KUNIT_EXPECT_EQ(test, arena_check_plan(&plan, why), -EINVAL);
		KUNIT_EXPECT_TRUE_MSG(test, strstr(why, cases[i].cause), "%s", why);
	}
}

static struct kunit_case spec_cases[] = {
	KUNIT_CASE(sizes_are_read_in_each_notation),
	KUNIT_CASE(a_spec_comes_back_in_its_shortest_form),
	KUNIT_CASE(a_bad_plan_is_refused_with_its_cause),
	{ NULL },
};

static struct kunit_suite spec_suite = { .name = "spec", .test_cases = spec_cases };
kunit_test_suite(spec_suite);
