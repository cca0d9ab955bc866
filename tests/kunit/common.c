// SPDX-License-Identifier: GPL-2.0
/* What every manual allocator must do. A new row of the table is tested with no change here. */
#include "core/alloc/allocators.h"
#include "base/random.h"
#include "core/registry.h"
#include "fixture.h"
#include "format/status.h"

#define MAX_SPECS 96
#define MAX_LIVE  48

/* ---- The specs: each allocator with each shared option, and with each choice of its own ---- */

enum { POOL_SIZE }; /* its first setting */

static char specs[MAX_SPECS][ALLOCLAB_SPEC_MAX];
static u32 spec_count;

static struct text new_spec(const char *start)
{
	struct text text =
		text_in(specs[min_t(u64, spec_count++, MAX_SPECS - 2)], ALLOCLAB_SPEC_MAX);

	text_add(&text, "%s", start);
	return text;
}

static void add_choices(const struct allocator *allocator, const struct setting *setting)
{
	for (u32 i = 0; setting && setting->choices && setting->choices[i]; i++) {
		if (i != setting->preset) {
			struct text text = new_spec(allocator->name);

			text_add(&text, ":%s=%s", setting->name, setting->choices[i]);
		}
	}
}

static void list_specs(void)
{
	static const char *const shared[] = { "", ":align=1", ":align=64" };
	static const char *const mixtures[] = {
		"pool:size=5,align=1",
		"freelist:fit=next,header=16,split=high",
		"freelist:fit=next,order=size,coalesce=off,align=4",
		"freelist:fit=worst,order=lifo,header=3,align=2",
		"freelist:order=fifo,header=8,align=8,guard=on",
		"bitmap:chunk=8",
		"slab:slab=128,keep=1",
		"slab:classes=fine,large=freelist,percpu=on",
		"slab:percpu=on,guard=on",
		"segfit:align=8",
		"segfit:align=1,guard=on",
	};

	for (const struct allocator *const *row = manual_allocators; *row; row++) {
		for (u32 i = 0; i < ARRAY_SIZE(shared); i++) {
			struct text text = new_spec((*row)->name);

			text_add(&text, "%s", shared[i]);
		}
		for (u32 i = 0; i < SPEC_VALUES; i++)
			add_choices(*row, spec_setting(*row, i));
	}
	for (u32 i = 0; i < ARRAY_SIZE(mixtures); i++)
		new_spec(mixtures[i]);
}

static const void *each_spec(const void *previous, char *description)
{
	const char *spec = previous ? (const char *)previous + ALLOCLAB_SPEC_MAX : specs[0];

	if (!spec_count)
		list_specs();
	snprintf(description, KUNIT_PARAM_DESC_SIZE, "%.100s", spec);
	return *spec ? spec : NULL;
}

/* ---- A client that asks at random, and writes in all that it gets ---- */

struct held {
	u64 offset;
	u64 size;
	u8 fill;
};

struct churn {
	struct fixture *fixture;
	u64 seed;
	struct held held[MAX_LIVE];
	u32 count;
	bool scribbled; /* so a request may find the heap corrupt, and blocks lose their contents */
};

static bool is_pool(struct fixture *fixture)
{
	return fixture->arena.spec.allocator == &pool_allocator;
}

static u64 align_of(struct fixture *fixture)
{
	return fixture->arena.spec.value[SPEC_ALIGN];
}

static struct churn *churn_open(struct kunit *test, u64 size)
{
	struct churn *churn = fixture_memory(test, sizeof(*churn));

	churn->fixture = fixture_open(test, test->param_value, size);
	churn->seed = random_stir(size, test->param_value, strlen(test->param_value));
	return churn;
}

static u64 random_size(struct churn *churn)
{
	if (is_pool(churn->fixture))
		return random_below(&churn->seed, churn->fixture->arena.spec.value[POOL_SIZE] + 1);
	return random_below(&churn->seed, 8ULL << random_below(&churn->seed, 11));
}

static void expect_filled(struct churn *churn, u64 offset, u64 size, u8 fill)
{
	const u8 *bytes = churn->fixture->arena.memory + offset;

	if (size && !churn->scribbled)
		KUNIT_ASSERT_TRUE_MSG(churn->fixture->test,
				      bytes[0] == fill && !memcmp(bytes, bytes + 1, size - 1),
				      "the block at %llu lost its contents", offset);
}

/* Returns whether the request succeeded. */
static bool take_result(struct churn *churn, struct held *held, struct alloclab_result result,
			u64 size, u64 align)
{
	struct fixture *fixture = churn->fixture;
	struct kunit *test = fixture->test;

	if (result.status && result.status != ALLOCLAB_NO_MEMORY)
		KUNIT_ASSERT_TRUE_MSG(test, churn->scribbled, "%s", status_name(result.status));
	/* A realloc that meets damage as it frees the old block has moved all the same. */
	if (result.status && result.offset == held->offset)
		return false;
	KUNIT_ASSERT_GE(test, result.size, max_t(u64, size, 1));
	KUNIT_ASSERT_LE(test, result.offset + result.size, fixture->arena.size);
	KUNIT_ASSERT_EQ(test, result.offset % max(align, align_of(fixture)), 0);
	for (struct held *other = churn->held; other < churn->held + churn->count; other++)
		if (other != held && other->offset < result.offset + result.size &&
		    result.offset < other->offset + max_t(u64, other->size, 1))
			KUNIT_ASSERT_TRUE_MSG(test, false, "%llu overlaps %llu", result.offset,
					      other->offset);
	expect_filled(churn, result.offset, min(held->size, size), held->fill);
	*held = (struct held){ result.offset, size, random_next(&churn->seed) };
	memset(fixture->arena.memory + held->offset, held->fill, size);
	return true;
}

static void churn_free(struct churn *churn, struct held *held)
{
	struct alloclab_result result;

	expect_filled(churn, held->offset, held->size, held->fill);
	result = ask(churn->fixture, FREE, .block = held->offset);
	KUNIT_ASSERT_TRUE(churn->fixture->test, !result.status || churn->scribbled);
	KUNIT_ASSERT_GT(churn->fixture->test, result.size, 0);
	*held = churn->held[--churn->count];
}

static void churn_step(struct churn *churn)
{
	u64 pick = random_below(&churn->seed, MAX_LIVE), size = random_size(churn), align = 0;
	struct held *held = &churn->held[min_t(u64, pick, churn->count)];
	struct fixture *fixture = churn->fixture;

	if (!is_pool(fixture) && !random_below(&churn->seed, 8))
		align = 1ULL << random_below(&churn->seed, 11);
	if (pick >= churn->count) {
		*held = (struct held){ .offset = ALLOCLAB_NONE };
		churn->count +=
			take_result(churn, held, ask(fixture, ALLOC, .size = size, .align = align),
				    size, align);
	} else if (random_below(&churn->seed, 3)) {
		churn_free(churn, held);
	} else {
		take_result(
			churn, held,
			ask(fixture, REALLOC, .block = held->offset, .size = size, .align = align),
			size, align);
	}
}

static struct churn *churned(struct kunit *test)
{
	struct churn *churn = churn_open(test, 64 * KIB);

	churn->fixture->unchecked = true;
	for (u32 step = 0; step < 80; step++)
		churn_step(churn);
	return churn;
}

/* ---- The cases ---- */

/* Adds the free and dead extents that lie between the blocks of a part of the arena. */
static void add_gaps_in(struct fixture *fixture, u64 offset, u64 end, struct alloclab_usage *sum)
{
	bool begun = !strstr(fixture->test->param_value, "split=high");
	struct alloclab_usage run = *sum;

	while (offset < end) {
		struct alloclab_extent extent = fixture_extent(fixture, offset);

		offset += extent.size;
		if (extent.kind == ALLOCLAB_EXTENT_FREE && begun) {
			run.free_bytes += extent.size;
			run.largest_free = max(run.largest_free, extent.size);
		} else if (extent.kind == ALLOCLAB_EXTENT_LIVE ||
			   extent.kind == ALLOCLAB_EXTENT_DEAD) {
			run.free_bytes += extent.kind == ALLOCLAB_EXTENT_DEAD ? extent.size : 0;
			*sum = run;
			begun = true;
		}
	}
}

/* The gaps, which each allocator works out quickly, against a plain walk of the extents. */
static void expect_true_gaps(struct fixture *fixture)
{
	struct alloclab_usage now = fixture_stats(fixture).now, walked = { 0 };
	bool has_roots = fixture->arena.spec.allocator == &buddy_allocator;
	u64 size = fixture->arena.size;

	/* A slab that is kept empty, or only for a cache, counts as in use. */
	if (fixture->arena.heap->inner)
		return;
	for (u64 offset = 0, end; offset < size; offset = end) {
		end = has_roots ? offset + (1ULL << ilog2(size - offset)) : size;
		add_gaps_in(fixture, offset, end, &walked);
	}
	KUNIT_ASSERT_EQ(fixture->test, now.free_bytes, walked.free_bytes);
	KUNIT_ASSERT_EQ(fixture->test, now.largest_free, walked.largest_free);
}

/* Likewise the parts of the footprint. */
static void expect_true_footprint(struct fixture *fixture)
{
	u64 bytes[ALLOCLAB_EXTENT_UNUSABLE + 1] = { 0 }, requested = 0;
	struct alloclab_stats stats = fixture_stats(fixture);
	struct kunit *test = fixture->test;
	struct arena *arena = &fixture->arena;
	union alloclab_record record;
	const struct alloclab_footprint *now = &record.footprint;

	for_each_record(record, fixture, EXTENTS) {
		bytes[record.extent.kind] += record.extent.size;
		requested += record.extent.requested;
	}
	KUNIT_ASSERT_EQ(test, arena_walk(arena, ALLOCLAB_WALK_FOOTPRINT, &(u64){ 1 }, &record, 1),
			1);
	KUNIT_ASSERT_EQ(test, now->live, requested);
	KUNIT_ASSERT_EQ(test, now->live + now->rounding, bytes[ALLOCLAB_EXTENT_LIVE]);
	KUNIT_ASSERT_EQ(test, now->headers, bytes[ALLOCLAB_EXTENT_METADATA]);
	KUNIT_ASSERT_EQ(test, now->cached_or_dead,
			bytes[ALLOCLAB_EXTENT_CACHED] + bytes[ALLOCLAB_EXTENT_QUARANTINE] +
				bytes[ALLOCLAB_EXTENT_DEAD]);
	KUNIT_ASSERT_LE(test, now->holes,
			bytes[ALLOCLAB_EXTENT_FREE] + bytes[ALLOCLAB_EXTENT_UNUSABLE]);
	KUNIT_ASSERT_EQ(test,
			now->live + now->rounding + now->headers + now->holes +
				now->cached_or_dead + now->metadata,
			stats.footprint_bytes);
}

/* The free lists name each free byte once. */
static void expect_true_lists(struct fixture *fixture)
{
	union alloclab_record record;
	u64 listed = 0, free_bytes = 0;

	for_each_record(record, fixture, FREELIST)
		if (record.extent.kind == ALLOCLAB_EXTENT_FREE)
			listed += record.extent.size + record.extent.offset;
	for_each_record(record, fixture, EXTENTS)
		if (record.extent.kind == ALLOCLAB_EXTENT_FREE)
			free_bytes += record.extent.size + record.extent.offset;
	KUNIT_ASSERT_EQ(fixture->test, listed, free_bytes);
}

static void random_requests_keep_contents_and_invariants(struct kunit *test)
{
	struct churn *churn = churn_open(test, 24 * KIB + 100);

	for (u32 step = 0; step < 50 * EFFORT; step++) {
		churn_step(churn);
		if (step % 16 == 0) {
			expect_true_gaps(churn->fixture);
			expect_true_footprint(churn->fixture);
			expect_true_lists(churn->fixture);
		}
	}
	churn->fixture->unchecked = true;
	while (churn->count)
		churn_free(churn, churn->held);
	fixture_check(churn->fixture);
	KUNIT_EXPECT_GT(test, fixture_stats(churn->fixture).allocs, 0);
	KUNIT_EXPECT_EQ(test, fixture_stats(churn->fixture).now.granted_bytes, 0);
}

static void a_bad_request_changes_nothing(struct kunit *test)
{
	static const u64 huge[] = { U64_MAX, U64_MAX - 14, (1ULL << 63) + 1, (1ULL << 32) + 16 };
	struct fixture *f = fixture_open(test, test->param_value, 16 * KIB);
	u64 live = must_alloc(f, 4), freed = must_alloc(f, 4), before;

	must_alloc(f, 4);
	must_free(f, freed);
	f->unchecked = true;
	before = fixture_digest(f);
	expect_status(f, INVALID_FREE, FREE, .block = live + 1);
	expect_status(f, INVALID_FREE, FREE, .block = MIB);
	expect_status(f, DOUBLE_FREE, FREE, .block = freed);
	expect_status(f, DOUBLE_FREE, REALLOC, .block = freed);
	expect_status(f, DOUBLE_FREE, FREE, .block = live, .flags = ALLOCLAB_STALE);
	expect_status(f, OVERFLOW, READ, .block = live, .size = 5);
	expect_status(f, USE_AFTER_FREE, READ, .block = freed);
	KUNIT_EXPECT_EQ(test, ask(f, ALLOC, .align = 24).cause, ALLOCLAB_BAD_ALIGN);
	KUNIT_EXPECT_EQ(test, ask(f, NEW, .size = 8).cause, ALLOCLAB_NEEDS_COLLECTOR);
	for (u32 i = 0; i < ARRAY_SIZE(huge); i++) {
		expect_status(f, NO_MEMORY, ALLOC, .size = huge[i]);
		expect_status(f, NO_MEMORY, REALLOC, .block = live, .size = huge[i]);
	}
	/* With percpu=on, running out of memory rightly drains the caches. */
	if (!f->arena.spec.value[SPEC_PERCPU])
		KUNIT_EXPECT_EQ(test, fixture_digest(f), before);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).rejected, 9);
	must_free(f, live);
	fixture_check(f);
}

static u64 fill(struct fixture *fixture, u64 *blocks, u64 size)
{
	u64 count = 0;

	while ((blocks[count] = ask(fixture, ALLOC, .size = size).offset) != ALLOCLAB_NONE)
		count++;
	fixture_check(fixture);
	return count;
}

static void what_was_freed_can_be_had_again(struct kunit *test)
{
	static const u64 arenas[] = { 16, 17, 100, 1000, 4 * KIB + 48 };
	u64 *blocks = fixture_memory(test, (KIB + 1) * sizeof(u64));

	for (u32 i = 0; i < ARRAY_SIZE(arenas); i++) {
		struct fixture *f = fixture_open(test, test->param_value, arenas[i]);
		u64 size = is_pool(f) ? 5 : 48, count;

		f->unchecked = true;
		count = fill(f, blocks, size);
		for (u64 block = 0; block < count; block++)
			must_free(f, blocks[block]);
		KUNIT_EXPECT_EQ(test, fill(f, blocks, size),
				f->arena.spec.allocator == &bump_allocator ? 0 : count);
		KUNIT_EXPECT_TRUE(test, count || arenas[i] < 4 * KIB);
		fixture_close(f);
	}
}

/* Writes words that look like links, which do more harm than noise would. */
static void scribble(struct churn *churn)
{
	struct arena *arena = &churn->fixture->arena;
	union alloclab_record holes[8];
	u64 cursor = 0;
	u32 count = arena_walk(arena, ALLOCLAB_WALK_FREELIST, &cursor, holes, ARRAY_SIZE(holes));

	for (u32 i = 0; i < count && i < 2; i++) {
		const struct alloclab_extent *hole =
			&holes[random_below(&churn->seed, count)].extent;
		u64 other = holes[random_below(&churn->seed, count)].extent.offset;
		u64 granule = is_pool(churn->fixture) ? hole->size : align_of(churn->fixture);
		u32 links[] = { 0, other / granule, other / granule + 1,
				random_next(&churn->seed) };
		u64 at = hole->offset + 4 * random_below(&churn->seed, 3);

		if (at + sizeof(u32) <= arena->size)
			memcpy(arena->memory + at, &links[random_below(&churn->seed, 4)],
			       sizeof(u32));
	}
}

static void a_scribbled_arena_never_gives_out_live_bytes(struct kunit *test)
{
	char why[ALLOCLAB_MESSAGE_MAX];

	for (u32 round = 0; round < EFFORT; round++) {
		struct churn *churn = churned(test);

		churn->seed += round;
		churn->scribbled = true;
		for (u32 step = 0; step < 60; step++) {
			if (step % 6 == 0)
				scribble(churn);
			churn_step(churn);
		}
		for (u64 at = 0; at < 8 * KIB; at += sizeof(u64))
			*(u64 *)(churn->fixture->arena.memory + at) = random_next(&churn->seed);
		for (u32 step = 0; step < 20; step++)
			churn_step(churn);
		arena_check(&churn->fixture->arena, why);
		KUNIT_EXPECT_EQ(test, fixture_stats(churn->fixture).live_blocks, churn->count);
		while (churn->count)
			churn_free(churn, churn->held);
		fixture_close(churn->fixture);
	}
}

static void a_walk_may_start_from_any_cursor(struct kunit *test)
{
	struct churn *churn = churned(test);
	struct arena *arena = &churn->fixture->arena;

	for (u32 try = 0; try < 40 * EFFORT; try++) {
		u64 cursor = random_next(&churn->seed) >> random_below(&churn->seed, 64);
		u32 kind = random_below(&churn->seed, ALLOCLAB_WALK_END);
		union alloclab_record record;

		if (arena_walk(arena, kind, &cursor, &record, 1) && kind <= ALLOCLAB_WALK_FREELIST)
			KUNIT_ASSERT_LE(test, record.extent.offset + record.extent.size,
					arena->size);
	}
	fixture_check(churn->fixture);
}

static struct kunit_case common_cases[] = {
	KUNIT_CASE_PARAM(random_requests_keep_contents_and_invariants, each_spec),
	KUNIT_CASE_PARAM(a_bad_request_changes_nothing, each_spec),
	KUNIT_CASE_PARAM(what_was_freed_can_be_had_again, each_spec),
	KUNIT_CASE_PARAM(a_scribbled_arena_never_gives_out_live_bytes, each_spec),
	KUNIT_CASE_PARAM(a_walk_may_start_from_any_cursor, each_spec),
	{ NULL },
};

static struct kunit_suite common_suite = { .name = "common", .test_cases = common_cases };
kunit_test_suite(common_suite);
