// SPDX-License-Identifier: GPL-2.0
/* What the arena does for every allocator: batches, statistics, owners, events and dumps. */
#include "core/alloc/segfit.h"
#include "core/gc/gc.h"
#include "format/dump.h"
#include "fixture.h"

static void a_batch_names_earlier_results_and_goes_on_after_a_refusal(struct kunit *test)
{
	static const struct alloclab_request requests[] = {
		{ .op = ALLOCLAB_ALLOC, .size = 16 },
		{ .op = ALLOCLAB_ALLOC, .size = 16 },
		{ .op = ALLOCLAB_ALLOC, .size = MIB },
		{ .op = ALLOCLAB_FREE, .flags = ALLOCLAB_EARLIER, .block = 2 },
		{ .op = ALLOCLAB_FREE, .flags = ALLOCLAB_EARLIER, .block = 1 },
		{ .op = ALLOCLAB_FREE, .flags = ALLOCLAB_EARLIER, .block = 1 },
		{ .op = ALLOCLAB_REALLOC, .block = ALLOCLAB_NONE, .size = 16 },
	};
	static const u32 statuses[ARRAY_SIZE(requests)] = {
		[2] = ALLOCLAB_NO_MEMORY, [5] = ALLOCLAB_DOUBLE_FREE
	};
	struct alloclab_result results[ARRAY_SIZE(requests)];
	struct fixture *f = fixture_open(test, "buddy", KIB);
	u32 count = ARRAY_SIZE(requests);

	KUNIT_ASSERT_EQ(test, batch_check(requests, count), 0);
	KUNIT_ASSERT_EQ(test, batch_run(&f->arena, &f->client, requests, results, count), count);
	for (u32 i = 0; i < count; i++)
		KUNIT_EXPECT_EQ(test, results[i].status, statuses[i]);
	KUNIT_EXPECT_EQ(test, results[6].offset, 16);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).frees, 1);
}

static void a_malformed_batch_is_refused(struct kunit *test)
{
	static const struct alloclab_request requests[] = {
		{ .op = 0 },
		{ .op = ALLOCLAB_OP_END },
		{ .op = ALLOCLAB_ALLOC, .reserved = 1 },
		{ .op = ALLOCLAB_ALLOC, .flags = ALLOCLAB_STALE },
		{ .op = ALLOCLAB_FREE, .flags = 0x80 },
		{ .op = ALLOCLAB_FREE, .flags = ALLOCLAB_EARLIER, .block = 0 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(requests); i++)
		KUNIT_EXPECT_EQ_MSG(test, batch_check(&requests[i], 1), -EINVAL, "request %u", i);
	KUNIT_EXPECT_EQ(test, batch_check(NULL, ALLOCLAB_MAX_BATCH + 1), -E2BIG);
}

static void expect_stats_line(struct fixture *f, const char *line)
{
	struct text text = text_in(fixture_memory(f->test, DUMP_STATS_MAX), DUMP_STATS_MAX);
	struct alloclab_stats stats = fixture_stats(f);

	dump_stats(&stats, f->arena.flags, &text);
	KUNIT_EXPECT_TRUE_MSG(f->test, strstr(text.buffer, line), "no %s in %s", line, text.buffer);
}

static void fragmentation_is_measured_below_the_highest_byte(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "freelist", KIB);

	must_alloc(f, 16);
	must_alloc(f, 8);
	must_alloc(f, 48);
	must_alloc(f, 20);
	must_free(f, 0);
	must_free(f, 32);
	expect_stats_line(f, "\npeak_live_bytes 92\n");
	expect_stats_line(f, "\nhighest_byte 112\n");
	expect_stats_line(f, "\ninternal_fragmentation 0.4167\n");
	expect_stats_line(f, "\nexternal_fragmentation 0.2500\n");
}

static void the_peaks_figures_are_those_of_the_first_peak(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy", KIB);
	struct alloclab_stats stats;

	must_free(f, must_alloc(f, 40));
	must_alloc(f, 32);
	must_alloc(f, 8);
	stats = fixture_stats(f);
	KUNIT_EXPECT_EQ(test, stats.at_peak.granted_bytes, 64);
	KUNIT_EXPECT_EQ(test, stats.now.granted_bytes, 48);
	KUNIT_EXPECT_EQ(test, stats.footprint_bytes, 64 + stats.metadata_bytes);
}

static void what_an_arena_cannot_know_is_not_shown(struct kunit *test)
{
	struct fixture *f = fixture_plan(test, &(struct arena_plan){ "buddy", KIB });

	must_alloc(f, 20);
	expect_stats_line(f, "\nlive_bytes -\ngranted_bytes 32\n");
	expect_stats_line(f, "\npeak_live_bytes -\n");
	expect_stats_line(
		f, "\nutilisation -\ninternal_fragmentation -\nexternal_fragmentation 0.0000\n");
	f = fixture_open(test, "marksweep", KIB);
	ask(f, NEW, .size = 20);
	expect_stats_line(f, "\nutilisation -\n");
	expect_stats_line(f, "\nresidency -\nefficiency -\n");
}

/* A buddy starts with the smallest root, at the arena's end; so does a list that splits high. */
static void room_that_was_never_reached_is_no_part_of_the_footprint(struct kunit *test)
{
	static const char *const specs[] = { "buddy", "slab:slab=256", "freelist:split=high" };

	for (u32 i = 0; i < ARRAY_SIZE(specs); i++) {
		struct fixture *f = fixture_open(test, specs[i], 64 * KIB + 4 * KIB + 256);
		struct alloclab_stats stats;

		must_alloc(f, 256);
		must_alloc(f, 512);
		stats = fixture_stats(f);
		KUNIT_EXPECT_EQ(test, stats.highest_byte, f->arena.size);
		KUNIT_EXPECT_EQ(test, stats.footprint_bytes - stats.metadata_bytes, 768);
		KUNIT_EXPECT_EQ(test, stats.now.free_bytes, 0);
	}
}

static void without_a_ledger_the_counts_are_still_exact(struct kunit *test)
{
	struct fixture *f = fixture_plan(test, &(struct arena_plan){ "buddy", KIB });
	void *block = arena_realloc(&f->arena, arena_alloc(&f->arena, 20), 100);

	KUNIT_EXPECT_NULL(test, arena_alloc(&f->arena, KIB));
	expect_stats_line(f,
			  "allocs 1\nfrees 0\nreallocs 1\nfailed 1\nrejected 0\nlive_blocks 1\n");
	expect_stats_line(f, "\ngranted_bytes 128\n");
	KUNIT_EXPECT_EQ(test, arena_free(&f->arena, block), ALLOCLAB_OK);
	KUNIT_EXPECT_EQ(test, arena_free(&f->arena, block), ALLOCLAB_DOUBLE_FREE);
}

static void without_a_guard_a_stray_write_touches_nothing(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy", KIB);

	must_alloc(f, 20);
	expect_status(f, OVERFLOW, WRITE, .size = 21, .fill = 7);
	expect_status(f, OVERFLOW, WRITE, .at = -1, .size = 2, .fill = 7);
	KUNIT_EXPECT_EQ(test, f->arena.memory[0], 0);
	expect_status(f, OK, WRITE, .at = 19, .size = 1, .fill = 7);
	KUNIT_EXPECT_EQ(test, f->arena.memory[19], 7);
}

static struct owner *new_owner(struct fixture *f)
{
	struct owner *owner = owner_create(&f->arena);

	KUNIT_ASSERT_NOT_NULL(f->test, owner);
	return owner;
}

static void an_owner_that_leaves_loses_only_its_own_blocks(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "slab", 8 * KIB);
	struct owner *owners[] = { new_owner(f), new_owner(f) };

	for (u32 i = 0; i < 3; i++) {
		f->client = (struct client){ .owner = owners[i % 2], .pid = 40 + i };
		ask(f, ALLOC, .size = 20, .site = 7);
	}
	arena_reclaim(&f->arena, owners[0]);
	fixture_check(f);
	KUNIT_EXPECT_STREQ(test, fixture_dump(f, ALLOCLAB_WALK_BLOCKS),
			   "offset 32 size 32 requested 20 pid 41 site 7\n");
	KUNIT_EXPECT_EQ(test, fixture_stats(f).frees, 0);
	arena_reclaim(&f->arena, owners[1]);
}

static void an_owners_blocks_are_found_wherever_they_start(struct kunit *test)
{
	static const char *const specs[] = { "buddy",  "slab:percpu=on",     "segfit:align=8",
					     "bitmap", "freelist:header=16", "buddy:guard=on" };

	for (u32 i = 0; i < ARRAY_SIZE(specs); i++) {
		struct fixture *f = fixture_open(test, specs[i], 64 * KIB);
		u64 size = 0;

		f->unchecked = true;
		f->client.owner = new_owner(f);
		while (ask(f, ALLOC, .size = size).status == ALLOCLAB_OK)
			size = (size + 333) % 1500;
		arena_reclaim(&f->arena, f->client.owner);
		fixture_check(f);
		KUNIT_EXPECT_EQ_MSG(test, fixture_stats(f).live_blocks, 0, "%s", specs[i]);
	}
}

/* The other blocks are relabelled as the owner's, so each that its reclaim looks at is freed. */
static void reclaiming_looks_only_near_the_owners_own_blocks(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "slab", 64 * KIB);
	struct owner *owner = new_owner(f);
	struct ledger_entry *entry;
	u64 cursor = 0, offset;

	f->unchecked = true;
	for (u32 i = 0; i < 2000; i++) {
		f->client.owner = i == 1000 ? owner : NULL;
		must_alloc(f, 16);
	}
	while ((entry = map_next(&f->arena.ledger, &cursor, &offset)))
		entry->owner = owner;
	arena_reclaim(&f->arena, owner);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_blocks, 2000 - 64);
}

static void trimming_the_roots_does_not_upset_a_mark_under_way(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "incremental", 4 * KIB);

	ask(f, NEW, .root = 2);
	ask(f, NEW, .root = 5000);
	ask(f, STEP, .size = 100);
	ask(f, LET, .root = 5000, .source = ALLOCLAB_NONE);
	arena_trim(&f->arena);
	KUNIT_EXPECT_EQ(test, gc_of(f->arena.heap)->root_capacity, 64);
	fixture_check(f);
	ask(f, STEP, .size = 100);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).collections, 1);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_objects, 1);
}

static void events_tell_each_step_and_the_log_keeps_the_latest(struct kunit *test)
{
	static const struct alloclab_event expected[] = {
		{ ALLOCLAB_EVENT_SPLIT, .size = 64, .other = 32 },
		{ ALLOCLAB_EVENT_ALLOC, .size = 32, .requested = 20 },
		{ ALLOCLAB_EVENT_FAIL, .size = 64, .requested = 64 },
		{ ALLOCLAB_EVENT_MERGE, .size = 64, .other = 32 },
		{ ALLOCLAB_EVENT_FREE, .size = 32 },
		{ ALLOCLAB_EVENT_REJECT, ALLOCLAB_DOUBLE_FREE },
	};
	static const char *const specs[] = { "buddy", "freelist", "segfit" };

	for (u32 spec = 0; spec < ARRAY_SIZE(specs); spec++) {
		struct arena_plan plan = { specs[spec], 64, .events = ARRAY_SIZE(expected) };
		struct fixture *f = fixture_plan(test, &plan);
		union alloclab_record record;
		u64 cursor = 0;

		ask(f, ALLOC, .size = MIB); /* its event is pushed out */
		must_alloc(f, 20);
		ask(f, ALLOC, .size = 64);
		must_free(f, 0);
		ask(f, FREE, .block = 0);
		for (u32 i = 0; i < ARRAY_SIZE(expected); i++) {
			KUNIT_ASSERT_EQ(
				test,
				arena_walk(&f->arena, ALLOCLAB_WALK_EVENTS, &cursor, &record, 1),
				1);
			KUNIT_EXPECT_MEMEQ(test, &record.event, &expected[i], sizeof(record.event));
		}
		KUNIT_EXPECT_EQ(test, cursor, ARRAY_SIZE(expected) + 1);
	}
}

static void the_extents_dump_accounts_for_every_byte(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "freelist:header=16", 100);

	must_alloc(f, 20);
	KUNIT_EXPECT_STREQ(test, fixture_dump(f, ALLOCLAB_WALK_EXTENTS),
			   "offset 0 size 16 metadata\noffset 16 size 32 live requested 20\n"
			   "offset 48 size 48 free\noffset 96 size 4 unusable\n");
}

static void the_check_sees_damaged_counts_and_metadata(struct kunit *test)
{
	for (u32 i = 0; i < 2; i++) {
		struct fixture *f = fixture_open(test, "segfit", KIB);

		must_alloc(f, 20);
		if (i)
			f->arena.stats.live_blocks++;
		else
			segfit_of(f->arena.heap)->top++;
		KUNIT_EXPECT_NOT_NULL(test,
				      strstr(fixture_finding(f), i ? "statistics" : "wilderness"));
	}
}

static struct kunit_case arena_cases[] = {
	KUNIT_CASE(a_batch_names_earlier_results_and_goes_on_after_a_refusal),
	KUNIT_CASE(a_malformed_batch_is_refused),
	KUNIT_CASE(fragmentation_is_measured_below_the_highest_byte),
	KUNIT_CASE(the_peaks_figures_are_those_of_the_first_peak),
	KUNIT_CASE(what_an_arena_cannot_know_is_not_shown),
	KUNIT_CASE(room_that_was_never_reached_is_no_part_of_the_footprint),
	KUNIT_CASE(without_a_ledger_the_counts_are_still_exact),
	KUNIT_CASE(without_a_guard_a_stray_write_touches_nothing),
	KUNIT_CASE(an_owner_that_leaves_loses_only_its_own_blocks),
	KUNIT_CASE(an_owners_blocks_are_found_wherever_they_start),
	KUNIT_CASE(reclaiming_looks_only_near_the_owners_own_blocks),
	KUNIT_CASE(trimming_the_roots_does_not_upset_a_mark_under_way),
	KUNIT_CASE(events_tell_each_step_and_the_log_keeps_the_latest),
	KUNIT_CASE(the_extents_dump_accounts_for_every_byte),
	KUNIT_CASE(the_check_sees_damaged_counts_and_metadata),
	{ NULL },
};

static struct kunit_suite arena_suite = { .name = "arena", .test_cases = arena_cases };
kunit_test_suite(arena_suite);
