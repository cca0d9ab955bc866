// SPDX-License-Identifier: GPL-2.0
/*
 * Long work must leave the spinlock and yield, and short work must not. No clock is needed: the
 * lock counts its yields, and the first of a hold is where it lets the spinlock go.
 */
#include "core/plugin/adapter.h"
#include "gc_fixture.h"

#define PIECES 8
#define HUGE   (PIECES * HEAP_PIECE)
#define MANY   (3 * LOCK_STEPS)

static struct fixture *open_shared(struct kunit *test, const char *spec, u64 size)
{
	struct fixture *f = fixture_plan(test, &(struct arena_plan){ spec, size, .shared = true });

	f->unchecked = true;
	return f;
}

/* Since the last call. */
static u64 yields(struct fixture *f)
{
	struct arena_lock *lock = &f->arena.lock;
	u64 count = lock->yields;

	KUNIT_ASSERT_FALSE(f->test, lock->held_at_length);
	lock->yields = 0;
	return count;
}

static bool holds_only(struct fixture *f, u64 offset, u64 size, u8 byte)
{
	const u8 *bytes = f->arena.memory + offset;

	return bytes[0] == byte && !memcmp(bytes, bytes + 1, size - 1);
}

SPEC_PARAMS(manual, "bump", "freelist", "bitmap", "buddy", "slab", "segfit", "slab:percpu=on",
	    "segfit:guard=on");

static void short_requests_keep_the_spinlock(struct kunit *test)
{
	struct fixture *f = open_shared(test, spec_of(test), MIB);

	for (u32 i = 0; i < 200; i++) {
		u64 block = must_alloc(f, 1000);

		must(f, WRITE, .block = block, .size = 1000);
		must_alloc(f, 16);
		must_free(f, must(f, REALLOC, .block = block, .size = 2000).offset);
	}
	KUNIT_EXPECT_EQ(test, yields(f), 0);
}

static void a_huge_write_and_a_huge_copy_yield(struct kunit *test)
{
	struct fixture *f = open_shared(test, spec_of(test), 8 * HUGE);
	u64 size = HUGE - 5, block = must_alloc(f, size), moved;

	must_alloc(f, size);
	yields(f);
	must(f, WRITE, .block = block, .size = size, .fill = 7);
	KUNIT_EXPECT_GE(test, yields(f), PIECES - 1);
	moved = must(f, REALLOC, .block = block, .size = 2 * HUGE).offset;
	KUNIT_EXPECT_GE(test, yields(f), PIECES - 1);
	KUNIT_EXPECT_NE(test, moved, block);
	KUNIT_EXPECT_TRUE(test, holds_only(f, moved, size, 7));
	fixture_check(f);
}

static void the_guard_yields_over_a_huge_block(struct kunit *test)
{
	struct fixture *f = open_shared(test, "segfit:guard=on", 3 * HUGE);
	u64 block = must_alloc(f, HUGE);

	must_free(f, block);
	KUNIT_EXPECT_GE(test, yields(f), PIECES);
	/* The quarantine must be given up for this, and its poison is then read. */
	f->arena.memory[block + HUGE - 1] = 0;
	block = must_alloc(f, 2 * HUGE + 16);
	KUNIT_EXPECT_GE(test, yields(f), PIECES);
	expect_status(f, USE_AFTER_FREE, FREE, .block = block);
	yields(f);
	expect_status(f, USE_AFTER_FREE, WRITE, .block = block, .size = HUGE);
	KUNIT_EXPECT_GE(test, yields(f), PIECES);
}

static void marking_many_chunks_yields(struct kunit *test)
{
	struct fixture *f = open_shared(test, "bitmap:chunk=1", HUGE);
	u64 block = must_alloc(f, HUGE);

	KUNIT_EXPECT_GE(test, yields(f), PIECES);
	must_free(f, block);
	KUNIT_EXPECT_GE(test, yields(f), PIECES);
}

SPEC_PARAMS(searching, "freelist", "freelist:order=lifo", "freelist:order=size", "bitmap:chunk=16");

static void a_long_search_yields(struct kunit *test)
{
	struct fixture *f = open_shared(test, spec_of(test), MANY * 256 + 4 * KIB);

	for (u64 i = 0; i < MANY; i++) {
		must_alloc(f, 240);
		must_alloc(f, 16);
	}
	for (u64 i = 0; i < MANY - 1; i++)
		must_free(f, i * 256 + 240);
	KUNIT_EXPECT_EQ(test, yields(f), 0);
	KUNIT_EXPECT_EQ(test, must(f, ALLOC, .size = 16, .align = 32).searched, MANY);
	KUNIT_EXPECT_GE(test, yields(f), 2);
	fixture_check(f);
}

/* Each block leaves a gap that is large enough for the next, but holds no aligned offset. */
static void fill_with_aligned_blocks(struct kunit *test, const char *spec)
{
	struct fixture *f = open_shared(test, spec, MIB);

	for (u32 i = 0; i < LOCK_STEPS + 100; i++)
		must(f, ALLOC, .size = 16, .align = 256);
	KUNIT_EXPECT_EQ_MSG(test, yields(f), 0, "%s", spec);
	fixture_check(f);
	fixture_close(f);
}

static void aligned_requests_do_not_pass_the_same_gaps_again(struct kunit *test)
{
	static const char *const fits[] = { "first", "next", "best", "worst" };
	static const char *const orders[] = { "addr", "lifo", "fifo", "size" };
	char spec[ALLOCLAB_SPEC_MAX];

	for (u32 i = 0; i < 32; i++) {
		snprintf(spec, sizeof(spec), "freelist:fit=%s,order=%s,split=%s", fits[i % 4],
			 orders[i / 4 % 4], i < 16 ? "low" : "high");
		fill_with_aligned_blocks(test, spec);
	}
	fill_with_aligned_blocks(test, "bitmap:chunk=16");
}

static void draining_a_full_cache_yields(struct kunit *test)
{
	struct fixture *f = open_shared(test, "buddy:percpu=on", MIB);

	for (u64 i = 0; i < MANY; i++)
		must_alloc(f, 16);
	for (u64 i = 0; i < MANY; i++)
		must_free(f, i * 16);
	yields(f);
	must_alloc(f, MIB);
	KUNIT_EXPECT_GE(test, yields(f), MANY / LOCK_STEPS);
	fixture_check(f);
}

/* The buddy's top bit asks whether any client's block lies in the whole arena. */
static void a_long_step_of_a_walk_yields(struct kunit *test)
{
	struct fixture *f = open_shared(test, "buddy:percpu=on", 16 * 4 * LOCK_STEPS);

	must_free(f, must_alloc(f, 16));
	yields(f);
	fixture_digest(f);
	KUNIT_EXPECT_GE(test, yields(f), 4);
}

static int open_plugin(const struct plugin *plugin, struct plugin_memory *memory, void **copy)
{
	return 0;
}

static u64 refuse_everything(void *copy)
{
	return ALLOCLAB_NONE;
}

static void a_plugin_never_runs_under_the_spinlock(struct kunit *test)
{
	static struct plugin plugin = { .allocator.name = "refuser",
					.open = open_plugin,
					.call = refuse_everything };
	struct fixture *f;

	fixture_register(test, &plugin);
	f = open_shared(test, "refuser", KIB);
	yields(f);
	expect_status(f, NO_MEMORY, ALLOC, .size = 16);
	KUNIT_EXPECT_EQ(test, yields(f), 1);
}

SPEC_PARAMS(collector, ALL_COLLECTORS);

static void a_huge_object_is_cleared_written_and_moved_in_pieces(struct kunit *test)
{
	struct fixture *f = open_shared(test, spec_of(test), 3 * HUGE);
	u64 data = sizeof(struct gc_object), object, moved;

	must_new(f, 0, 0, 8);
	object = must_new(f, 1, 0, HUGE);
	KUNIT_EXPECT_GE(test, yields(f), PIECES - 1);
	must(f, WRITE, .root = 1, .size = HUGE, .fill = 7);
	KUNIT_EXPECT_GE(test, yields(f), PIECES);
	must_let(f, 0, NIL);
	must(f, COLLECT);
	moved = where_is(f, 1);
	KUNIT_EXPECT_GE(test, yields(f), moved == object ? 0 : PIECES);
	KUNIT_EXPECT_TRUE(test, holds_only(f, moved + data, HUGE, 7));

	must_let(f, 1, NIL);
	must(f, COLLECT);
	KUNIT_EXPECT_TRUE(test, holds_only(f, must_new(f, 1, 0, HUGE) + data, HUGE, 0));
	fixture_check(f);
}

/* They add nothing to a collection's counted work, by which it yields elsewhere. */
static void passing_many_objects_with_no_slots_yields(struct kunit *test)
{
	struct fixture *f = open_shared(test, "copying", MIB);

	for (u64 root = 0; root < MANY; root++)
		must_new(f, root, 0, 0);
	must(f, COLLECT);
	KUNIT_EXPECT_GE(test, yields(f), MANY / LOCK_STEPS);
}

static struct kunit_case lock_cases[] = {
	KUNIT_CASE_PARAM(short_requests_keep_the_spinlock, manual_gen_params),
	KUNIT_CASE_PARAM(a_huge_write_and_a_huge_copy_yield, manual_gen_params),
	KUNIT_CASE(the_guard_yields_over_a_huge_block),
	KUNIT_CASE(marking_many_chunks_yields),
	KUNIT_CASE_PARAM(a_long_search_yields, searching_gen_params),
	KUNIT_CASE(aligned_requests_do_not_pass_the_same_gaps_again),
	KUNIT_CASE(draining_a_full_cache_yields),
	KUNIT_CASE(a_long_step_of_a_walk_yields),
	KUNIT_CASE(a_plugin_never_runs_under_the_spinlock),
	KUNIT_CASE_PARAM(a_huge_object_is_cleared_written_and_moved_in_pieces,
			 collector_gen_params),
	KUNIT_CASE(passing_many_objects_with_no_slots_yields),
	{ NULL },
};

static struct kunit_suite lock_suite = { .name = "lock", .test_cases = lock_cases };
kunit_test_suite(lock_suite);
