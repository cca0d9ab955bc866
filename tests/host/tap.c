// SPDX-License-Identifier: GPL-2.0
/* The test runner's arithmetic: a fault here would hide every other. */
#include "../common/test.h"
#include "../runner/tap.h"

static void expect(const char *text, int passed, int failed, int skipped, bool broken)
{
	FILE *stream = fmemopen((void *)text, strlen(text), "r");
	struct tally tally = tap_count(stream);

	fclose(stream);
	assert_int_equal(tally.passed, passed);
	assert_int_equal(tally.failed, failed);
	assert_int_equal(tally.skipped, skipped);
	assert_int_equal(tally.broken, broken);
}

TEST(flat_results_are_counted)
{
	expect("1..3\nok 1 a\nnot ok 2 b\n# ok then\nok 3 c # skip why\n", 1, 1, 1, false);
}

TEST(a_suite_is_not_one_of_its_own_cases)
{
	expect("1..2\n    1..2\n    ok 1 a\n        ok 1 x\n        not ok 2 y\n    not ok 2 b\n"
	       "not ok 1 first\n    1..1\n    ok 1 c\nok 2 second\n",
	       3, 1, 0, false);
}

TEST(a_suite_that_fails_by_itself_counts)
{
	expect("1..1\n    ok 1 a\nnot ok 1 suite\n", 1, 1, 0, false);
}

TEST(a_run_that_stops_short_is_broken)
{
	expect("1..2\nok 1 a\n", 1, 0, 0, true);
	expect("nothing ran\n", 0, 0, 0, true);
	expect("1..1\nok 1 a\nBail out!\n", 1, 0, 0, true);
}
