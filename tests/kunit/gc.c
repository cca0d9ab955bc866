// SPDX-License-Identifier: GPL-2.0
/* What each collector promises, one scenario at a time. */
#include "base/random.h"
#include "gc_fixture.h"

enum { P, Q, R, S };

SPEC_PARAMS(each, ALL_COLLECTORS, "incremental:background=on,budget=5");

static void expect_refusal(struct fixture *f, struct alloclab_result result, u64 cause)
{
	KUNIT_EXPECT_EQ(f->test, result.status, ALLOCLAB_INVALID_ARGUMENT);
	KUNIT_EXPECT_EQ(f->test, result.cause, cause);
}

/* ---- Every collector ---- */

static void mistakes_are_refused_with_their_cause(struct kunit *test)
{
	struct fixture *f = fixture_open(test, spec_of(test), KIB);
	u64 at = must_new(f, P, 2, 8);

	expect_refusal(f, ask(f, SET, .root = P, .slot = 2, .source = P), ALLOCLAB_BAD_SLOT);
	expect_refusal(f, ask(f, GET, .root = Q, .source = P, .slot = 1ULL << 32),
		       ALLOCLAB_BAD_SLOT);
	expect_refusal(f, ask(f, SET, .root = Q, .source = P), ALLOCLAB_NIL);
	expect_refusal(f, ask(f, GET, .root = P, .source = NIL), ALLOCLAB_NIL);
	expect_refusal(f, ask(f, LOAD, .root = ALLOCLAB_MAX_ROOTS - 1), ALLOCLAB_NIL);
	expect_refusal(f, ask(f, NEW, .root = ALLOCLAB_MAX_ROOTS), ALLOCLAB_BAD_ROOT);
	expect_refusal(f, ask(f, LET, .root = NIL, .source = P), ALLOCLAB_BAD_ROOT);
	expect_refusal(f, ask(f, SET, .root = P, .source = NIL - 1), ALLOCLAB_BAD_ROOT);
	expect_refusal(f, ask(f, FREE, .block = at), ALLOCLAB_NEEDS_MANUAL);
	expect_status(f, NO_MEMORY, NEW, .root = P, .refs = 1ULL << 62);
	expect_status(f, NO_MEMORY, NEW, .root = P, .size = U64_MAX);

	KUNIT_EXPECT_EQ(test, where_is(f, P), at);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).rejected, 9);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).failed, 2);
}

static void data_cannot_forge_a_reference(struct kunit *test)
{
	static const s64 outside[] = { -8, -4, -1, 9, 16, 1LL << 32 };
	struct fixture *f = fixture_open(test, spec_of(test), KIB);
	u64 victim = gc_ref_at(must_new(f, Q, 0, 8));

	must_new(f, P, 1, 16);
	for (u32 i = 0; i < ARRAY_SIZE(outside); i++)
		expect_status(f, OVERFLOW, STORE, .root = P, .at = outside[i], .value = victim);
	expect_status(f, OVERFLOW, WRITE, .root = P, .at = 8, .size = U64_MAX - 7);
	must(f, WRITE, .root = P, .size = 16, .fill = 0xff);
	must(f, STORE, .root = P, .value = victim);
	must_let(f, Q, NIL);
	must(f, COLLECT);

	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_objects, 1);
	KUNIT_EXPECT_EQ(test, must_get(f, Q, P, 0), NIL);
	KUNIT_EXPECT_EQ(test, must(f, LOAD, .root = P).value, victim);
	KUNIT_EXPECT_EQ(test, must(f, LOAD, .root = P, .at = 8).value, U64_MAX);
}

static void a_heap_full_of_live_objects_stays_whole(struct kunit *test)
{
	static const u64 sizes[] = { 16, 47, 48, 1000, KIB };

	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct fixture *f = fixture_open(test, spec_of(test), sizes[i]);
		u64 usable = strcmp(spec_of(test), "copying") ? sizes[i] : sizes[i] / 2;
		u64 nodes = 0;

		while (ask(f, NEW, .root = Q, .refs = 1, .size = 8).status == ALLOCLAB_OK) {
			must(f, STORE, .root = Q, .value = ++nodes);
			must_set(f, Q, 0, P);
			must_let(f, P, Q);
		}
		KUNIT_EXPECT_EQ(test, nodes, usable / 24);
		KUNIT_EXPECT_EQ(test, fixture_stats(f).failed, 1);
		must_let(f, Q, NIL);
		for (u64 left = nodes; left; left--) {
			KUNIT_EXPECT_EQ(test, must(f, LOAD, .root = P).value, left);
			must_get(f, P, P, 0);
		}
		if (nodes)
			must_new(f, P, 0, ALIGN_DOWN(usable, 8) - 12);
		fixture_close(f);
	}
}

static void any_cursor_is_safe(struct kunit *test)
{
	struct fixture *f = fixture_open(test, spec_of(test), 1001);
	union alloclab_record record;
	u64 random = 1;

	must_new(f, P, 3, 0);
	for (u32 i = 0; i < 50; i++) {
		must_new(f, Q, i % 3, i);
		must_set(f, P, i % 3, Q);
	}
	must(f, COLLECT);
	for (u64 offset = 0; offset < 1100; offset++) {
		for (u32 kind = 0; kind <= ALLOCLAB_WALK_EDGES; kind++) {
			u64 cursors[] = { offset, ALLOCLAB_MAX_ROOTS + offset,
					  random_next(&random) };

			for (u32 i = 0; i < ARRAY_SIZE(cursors); i++)
				arena_walk(&f->arena, kind, &cursors[i], &record, 1);
		}
		if (arena_walk(&f->arena, ALLOCLAB_WALK_EXTENTS, &(u64){ offset }, &record, 1))
			KUNIT_ASSERT_LT(test, offset - record.extent.offset, record.extent.size);
	}
	fixture_check(f);
}

/* A watcher who sees only the events must always know which offsets hold objects. */
static void events_tell_where_every_object_is(struct kunit *test)
{
	struct arena_plan plan = { .spec = spec_of(test), .size = KIB, .events = 1 << 14 };
	struct fixture *f = fixture_plan(test, &plan);
	unsigned long starts[KIB / GC_GRANULE / 64] = { 0 };
	u64 paused = 0;
	union alloclab_record record;

	must_new(f, P, 4, 0);
	for (u32 i = 0; i < 200; i++) {
		must_new(f, Q, 0, i % 30);
		must_set(f, P, i * i % 4, Q);
	}
	must(f, COLLECT);
	for_each_record(record, f, EVENTS) {
		const struct alloclab_event *event = &record.event;
		bool copy = event->type == ALLOCLAB_EVENT_COPY;
		u64 here = event->offset / GC_GRANULE,
		    left = copy ? event->other / GC_GRANULE : here;

		if (copy || event->type == ALLOCLAB_EVENT_RECLAIM) {
			KUNIT_ASSERT_TRUE(test, test_bit(left, starts));
			__clear_bit(left, starts);
		}
		if (copy || event->type == ALLOCLAB_EVENT_ALLOC) {
			KUNIT_ASSERT_FALSE(test, test_bit(here, starts));
			__set_bit(here, starts);
		}
		paused += event->type == ALLOCLAB_EVENT_PAUSE ? event->size : 0;
	}
	for_each_record(record, f, BLOCKS) {
		KUNIT_EXPECT_TRUE(test, test_bit(record.extent.offset / GC_GRANULE, starts));
		__clear_bit(record.extent.offset / GC_GRANULE, starts);
	}
	KUNIT_EXPECT_EQ(test, starts[0] | starts[1], 0);
	KUNIT_EXPECT_EQ(test, paused, fixture_stats(f).total_pause_work);
}

static void the_check_finds_a_wild_reference(struct kunit *test)
{
	struct fixture *f = fixture_open(test, spec_of(test), KIB);
	gc_ref ref = gc_ref_at(must_new(f, P, 1, 0));

	object_at(gc_of(f->arena.heap), ref)->slot[0] = ref + 1;
	KUNIT_EXPECT_STREQ(test, fixture_finding(f), "a reference leads to no object");
}

/* ---- Each in turn ---- */

static void refcount_survives_self_assignment(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "refcount", KIB);
	u64 second;

	must_new(f, P, 1, 0);
	second = must_new(f, Q, 1, 0);
	must_set(f, P, 0, Q);
	must_set(f, P, 0, Q);
	must_let(f, Q, NIL);
	must_let(f, P, P);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_objects, 2);
	KUNIT_EXPECT_EQ(test, must_get(f, P, P, 0), second);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_objects, 1);
	KUNIT_EXPECT_EQ(test, heap_extent(f->arena.heap, second).count, 1);
}

static void marksweep_coalesces(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "marksweep", 96);

	for (u32 root = P; root <= S; root++)
		must_new(f, root, 1, 8);
	must_let(f, Q, NIL);
	must_let(f, R, NIL);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).collections, 0);
	KUNIT_EXPECT_EQ(test, must_new(f, Q, 1, 32), 24);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).collections, 1);
	/* Four roots; a header and a slot of each survivor; four headers swept. */
	KUNIT_EXPECT_EQ(test, fixture_stats(f).max_pause_work, 4 + 2 * 2 + 4);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).resident_bytes, 48);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).bytes_reclaimed, 48);
}

static void the_bitmap_has_a_bit_for_each_granule_in_use(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "marksweep", 80);
	union alloclab_record record;

	must_new(f, P, 0, 0);
	must_new(f, Q, 0, 8);
	must_new(f, R, 0, 0);
	must_let(f, Q, NIL);
	must(f, COLLECT);
	KUNIT_ASSERT_EQ(test, arena_walk(&f->arena, ALLOCLAB_WALK_BITMAP, &(u64){ 0 }, &record, 1),
			1);
	KUNIT_EXPECT_EQ(test, record.bits.count, 10);
	KUNIT_EXPECT_EQ(test, record.bits.bits, 0x63);
}

static void copying_copies_a_shared_object_once(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "copying", 256);

	must_new(f, R, 0, 8);
	must_new(f, P, 1, 0);
	must_new(f, Q, 1, 0);
	must_set(f, P, 0, R);
	must_set(f, Q, 0, R);
	must_let(f, R, NIL);
	must(f, COLLECT);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).bytes_copied, 16 + 16 + 24);
	KUNIT_EXPECT_EQ(test, must_get(f, R, P, 0), 128 + 32);
	KUNIT_EXPECT_EQ(test, must_get(f, S, Q, 0), 128 + 32);
}

static void compact_keeps_the_order_and_leaves_one_free_block(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "compact", KIB);
	union alloclab_record free[2];

	for (u32 root = 6; root--;)
		must_new(f, root, 0, 20);
	must_let(f, 4, NIL);
	must_let(f, 2, NIL);
	must(f, COLLECT);
	KUNIT_EXPECT_EQ(test, where_is(f, 5), 0);
	KUNIT_EXPECT_EQ(test, where_is(f, 3), 32);
	KUNIT_EXPECT_EQ(test, where_is(f, 1), 64);
	KUNIT_EXPECT_EQ(test, where_is(f, 0), 96);
	KUNIT_ASSERT_EQ(test, arena_walk(&f->arena, ALLOCLAB_WALK_FREELIST, &(u64){ 0 }, free, 2),
			1);
	KUNIT_EXPECT_EQ(test, free[0].extent.size, KIB - 128);
}

static void incremental_finds_an_object_hidden_behind_a_black_one(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "incremental", KIB);
	u64 black = must_new(f, P, 1, 0), grey = must_new(f, Q, 1, 0), white = must_new(f, R, 0, 0);

	must_set(f, Q, 0, R);
	must_let(f, R, NIL);
	must(f, STEP, .size = 5);
	KUNIT_EXPECT_EQ(test, heap_extent(f->arena.heap, black).colour, ALLOCLAB_BLACK);
	KUNIT_EXPECT_EQ(test, heap_extent(f->arena.heap, grey).colour, ALLOCLAB_GREY);
	KUNIT_EXPECT_EQ(test, heap_extent(f->arena.heap, white).colour, ALLOCLAB_WHITE);
	must_get(f, R, Q, 0);
	must_set(f, P, 0, R);
	must_set(f, Q, 0, NIL);
	must_let(f, R, NIL);
	must(f, STEP, .size = 100);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).collections, 1);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_objects, 3);
}

static void incremental_splits_large_arrays_and_many_roots(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "incremental:budget=50", 64 * KIB);

	f->unchecked = true;
	must_new(f, 5000, 5000, 0);
	for (u32 i = 0; i < 5000; i++) {
		must_new(f, P, 0, 20);
		must_set(f, 5000, i % 64 * 64, P);
	}
	fixture_check(f);
	KUNIT_EXPECT_GT(test, fixture_stats(f).collections, 2);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).max_pause_work, 50);
}

static void the_background_thread_ends_a_cycle_unaided(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "incremental:background=on,budget=4", 4 * KIB);
	u64 deadline = ktime_get_ns() + 60000000000ULL;

	for (u32 i = 0; i < 40; i++)
		must_new(f, P, 0, 0);
	must(f, STEP, .size = 1);
	while (!fixture_stats(f).collections && ktime_get_ns() < deadline)
		cond_resched();
	KUNIT_EXPECT_EQ(test, fixture_stats(f).live_objects, 1);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).total_pause_work, 1);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).total_work, 1 + 1 + 40);
}

static void a_minor_collection_looks_only_at_remembered_slots(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "generational:nursery=256", 16 * KIB);

	KUNIT_EXPECT_EQ(test, must_new(f, P, 1001, 0), 0); /* too large to be young */
	KUNIT_EXPECT_EQ(test, must_new(f, Q, 0, 4), 16 * KIB - 256);
	must_set(f, P, 500, Q);
	must_new(f, Q, 0, 4);
	must_let(f, Q, NIL);
	must(f, STEP, .size = 1);
	/* Two roots, one remembered slot, and two granules copied. */
	KUNIT_EXPECT_EQ(test, fixture_stats(f).total_work, 2 + 1 + 2);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).freed_objects, 1);
	KUNIT_EXPECT_EQ(test, must_get(f, Q, P, 500), 4016);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(mistakes_are_refused_with_their_cause, each_gen_params),
	KUNIT_CASE_PARAM(data_cannot_forge_a_reference, each_gen_params),
	KUNIT_CASE_PARAM(a_heap_full_of_live_objects_stays_whole, each_gen_params),
	KUNIT_CASE_PARAM(any_cursor_is_safe, each_gen_params),
	KUNIT_CASE_PARAM(events_tell_where_every_object_is, each_gen_params),
	KUNIT_CASE_PARAM(the_check_finds_a_wild_reference, each_gen_params),
	KUNIT_CASE(refcount_survives_self_assignment),
	KUNIT_CASE(marksweep_coalesces),
	KUNIT_CASE(the_bitmap_has_a_bit_for_each_granule_in_use),
	KUNIT_CASE(copying_copies_a_shared_object_once),
	KUNIT_CASE(compact_keeps_the_order_and_leaves_one_free_block),
	KUNIT_CASE(incremental_finds_an_object_hidden_behind_a_black_one),
	KUNIT_CASE(incremental_splits_large_arrays_and_many_roots),
	KUNIT_CASE(the_background_thread_ends_a_cycle_unaided),
	KUNIT_CASE(a_minor_collection_looks_only_at_remembered_slots),
	{},
};

static struct kunit_suite gc_suite = { .name = "gc", .test_cases = cases };
kunit_test_suite(gc_suite);
