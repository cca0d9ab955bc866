// SPDX-License-Identifier: GPL-2.0
/* Each of the guard's detectors fires, over each allocator, once, and says the right things. */
#include "core/layer/guard.h"

#include "fixture.h"

SPEC_PARAMS(spec, "bump:guard=on", "pool:guard=on", "freelist:guard=on",
	    "freelist:order=lifo,header=4,align=4,guard=on", "bitmap:guard=on", "buddy:guard=on",
	    "slab:guard=on", "slab:percpu=on,guard=on", "segfit:guard=on",
	    "segfit:align=64,guard=on");

/* An arena with one block of 20 bytes, allocated at site 1. */
static struct fixture *one_block(struct kunit *test, u64 *block)
{
	const char *spec = test->param_value ? spec_of(test) : "freelist:guard=on";
	struct fixture *f = fixture_open(test, spec, 16 * KIB);

	*block = ask(f, ALLOC, .size = 20, .site = 1).offset;
	KUNIT_ASSERT_NE(test, *block, ALLOCLAB_NONE);
	return f;
}

static u32 count_faults(struct fixture *f, struct alloclab_fault *last)
{
	union alloclab_record record;
	u32 count = 0;

	for_each_record(record, f, FAULTS) {
		*last = record.fault;
		count++;
	}
	return count;
}

static struct alloclab_fault only_fault(struct fixture *f, u32 status, s64 at, u64 length)
{
	struct alloclab_fault fault = { 0 };

	KUNIT_EXPECT_EQ(f->test, count_faults(f, &fault), 1);
	KUNIT_EXPECT_EQ(f->test, fault.status, status);
	KUNIT_EXPECT_EQ(f->test, fault.at, at);
	KUNIT_EXPECT_EQ(f->test, fault.length, length);
	KUNIT_EXPECT_EQ(f->test, fault.requested, 20);
	KUNIT_EXPECT_EQ(f->test, fault.allocated.site, 1);
	return fault;
}

static void a_stray_write_lands_and_is_reported_once(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);

	expect_status(f, OK, WRITE, .block = block, .size = 20, .fill = 1);
	expect_status(f, OVERFLOW, WRITE, .block = block, .size = 24, .fill = 7, .site = 2);
	KUNIT_EXPECT_EQ(test, f->arena.memory[block + 23], 7);
	must_free(f, block);
	KUNIT_EXPECT_EQ(test, only_fault(f, ALLOCLAB_OVERFLOW, 20, 4).found.site, 2);
}

static void an_overflow_through_a_pointer_is_found_by_the_free(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);

	f->arena.memory[block + 20] = 0;
	expect_status(f, OVERFLOW, FREE, .block = block);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_blocks, 0);
	only_fault(f, ALLOCLAB_OVERFLOW, 20, 1);
}

static void an_underflow_is_found_by_each_check_and_logged_once(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);

	memset(f->arena.memory + block - 3, 0, 5);
	fixture_finding(f);
	KUNIT_EXPECT_NOT_NULL(test, strstr(fixture_finding(f), "up to 3 bytes before its start"));
	only_fault(f, ALLOCLAB_OVERFLOW, -3, 3);
}

static void a_freed_block_is_poisoned_and_not_reused_at_once(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);

	must_free(f, block);
	KUNIT_EXPECT_EQ(test, f->arena.memory[block + 19], GUARD_POISON);
	KUNIT_EXPECT_EQ(test, fixture_extent(f, block).kind, ALLOCLAB_EXTENT_QUARANTINE);
	KUNIT_EXPECT_NE(test, must_alloc(f, 20), block);
}

static void a_write_to_a_freed_block_is_found_by_the_next_free(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);
	u64 other = must_alloc(f, 20);
	struct alloclab_fault fault;

	ask(f, FREE, .block = block, .site = 2);
	f->arena.memory[block + 8] = 0;
	expect_status(f, USE_AFTER_FREE, FREE, .block = other);
	fault = only_fault(f, ALLOCLAB_USE_AFTER_FREE, 8, 1);
	KUNIT_EXPECT_EQ(test, fault.block, block);
	KUNIT_EXPECT_EQ(test, fault.freed.site, 2);

	f->arena.memory[other] = 0;
	KUNIT_EXPECT_NOT_NULL(test, strstr(fixture_finding(f), "use-after-free"));
}

static void a_double_free_names_the_first_free(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);

	ask(f, FREE, .block = block, .site = 2);
	expect_status(f, DOUBLE_FREE, FREE, .block = block);
	KUNIT_EXPECT_EQ(test, only_fault(f, ALLOCLAB_DOUBLE_FREE, 0, 0).freed.site, 2);
}

static void the_quarantine_gives_way_before_a_request_fails(struct kunit *test)
{
	struct alloclab_fault fault;
	u64 block, last;
	struct fixture *f = one_block(test, &block);

	f->unchecked = true;
	while ((last = ask(f, ALLOC, .size = 20).offset) != ALLOCLAB_NONE)
		block = last;
	must_free(f, block);
	f->arena.memory[block] = 0;
	if (strcmp(f->arena.spec.allocator->name, "bump"))
		KUNIT_EXPECT_EQ(test, must_alloc(f, 20), block);
	else
		expect_status(f, NO_MEMORY, ALLOC, .size = 20);
	KUNIT_EXPECT_EQ(test, count_faults(f, &fault), 1);
}

static void a_realloc_moves_the_block_and_checks_the_old_one(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);
	struct alloclab_result result;

	memset(f->arena.memory + block, 9, 21);
	result = ask(f, REALLOC, .block = block, .size = 10);
	KUNIT_EXPECT_EQ(test, result.status, ALLOCLAB_OVERFLOW);
	KUNIT_EXPECT_NE(test, result.offset, block);
	KUNIT_EXPECT_EQ(test, f->arena.memory[result.offset + 9], 9);
	only_fault(f, ALLOCLAB_OVERFLOW, 20, 1);
}

static void a_wild_write_stays_inside_the_arena(struct kunit *test)
{
	static const s64 places[] = { -0x7fffffffffffffff - 1, -100, 0, 1 << 20,
				      0x7fffffffffffffff };
	static const u64 lengths[] = { 21, 1ULL << 40, U64_MAX };
	u64 block;
	struct fixture *f = one_block(test, &block);

	for (u32 i = 0; i < ARRAY_SIZE(places) * ARRAY_SIZE(lengths); i++) {
		struct alloclab_request request = { .op = ALLOCLAB_WRITE,
						    .fill = 5,
						    .block = block,
						    .at = places[i / ARRAY_SIZE(lengths)],
						    .size = lengths[i % ARRAY_SIZE(lengths)] };

		KUNIT_EXPECT_EQ(test, fixture_request(f, request).status, ALLOCLAB_OVERFLOW);
		request.flags = ALLOCLAB_STALE;
		request.block = U64_MAX - 1;
		KUNIT_EXPECT_EQ(test, fixture_request(f, request).status, ALLOCLAB_USE_AFTER_FREE);
	}
	KUNIT_EXPECT_EQ(test, f->arena.memory[0], 5);
	KUNIT_EXPECT_EQ(test, f->arena.memory[f->arena.size - 1], 5);
}

static void only_the_latest_faults_are_kept(struct kunit *test)
{
	struct alloclab_fault fault = { 0 };
	u64 block;
	struct fixture *f = one_block(test, &block);

	for (u32 site = 1; site <= 100; site++)
		ask(f, FREE, .block = block + 1, .site = site);
	KUNIT_EXPECT_EQ(test, count_faults(f, &fault), GUARD_FAULTS);
	KUNIT_EXPECT_EQ(test, fault.found.site, 100);
}

static void name_line(struct alloclab_origin origin, void *arg, struct text *text)
{
	text_add(text, "at line %u", origin.site);
}

static void expect_report(struct fixture *f, name_origin_fn *name_origin, const char *report)
{
	struct alloclab_fault fault = { 0 };
	char line[FAULT_TEXT_MAX];
	struct text text = text_in(line, sizeof(line));

	count_faults(f, &fault);
	fault_format(&fault, name_origin, NULL, &text);
	KUNIT_EXPECT_STREQ(f->test, line, report);
}

static void a_report_says_what_which_how_far_and_where(struct kunit *test)
{
	u64 block;
	struct fixture *f = one_block(test, &block);

	ask(f, WRITE, .block = block, .at = 16, .size = 8, .site = 2);
	expect_report(f, name_line,
		      "overflow: 4 bytes written at byte 20 of the 20-byte block at offset 16, "
		      "up to 4 bytes past its end; allocated at line 1, found at line 2");
	ask(f, FREE, .block = block + 8, .site = 3);
	expect_report(f, name_line,
		      "invalid-free: free at byte 8 of the 20-byte block at offset 16; "
		      "allocated at line 1, found at line 3");
	ask(f, FREE, .block = block, .site = 4);
	ask(f, READ, .block = block, .size = 1, .site = 5);
	expect_report(f, name_line,
		      "use-after-free: 1 byte read at byte 0 of the 20-byte block at offset 16; "
		      "allocated at line 1, freed at line 4, found at line 5");
	f->client.pid = 41;
	ask(f, FREE, .block = MIB);
	expect_report(
		f, NULL,
		"invalid-free: free at offset 1048576, where no block starts; found by pid 41");
}

#define OVER_EACH(test) KUNIT_CASE_PARAM(test, spec_gen_params)

static struct kunit_case guard_cases[] = {
	OVER_EACH(a_stray_write_lands_and_is_reported_once),
	OVER_EACH(an_overflow_through_a_pointer_is_found_by_the_free),
	OVER_EACH(an_underflow_is_found_by_each_check_and_logged_once),
	OVER_EACH(a_freed_block_is_poisoned_and_not_reused_at_once),
	OVER_EACH(a_write_to_a_freed_block_is_found_by_the_next_free),
	OVER_EACH(a_double_free_names_the_first_free),
	OVER_EACH(the_quarantine_gives_way_before_a_request_fails),
	OVER_EACH(a_realloc_moves_the_block_and_checks_the_old_one),
	KUNIT_CASE(a_wild_write_stays_inside_the_arena),
	KUNIT_CASE(only_the_latest_faults_are_kept),
	KUNIT_CASE(a_report_says_what_which_how_far_and_where),
	{ NULL },
};

static struct kunit_suite guard_suite = { .name = "guard", .test_cases = guard_cases };
kunit_test_suite(guard_suite);
