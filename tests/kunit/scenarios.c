// SPDX-License-Identifier: GPL-2.0
/* Each allocator's own promises, as small cases that can be followed on paper. */
#include "base/random.h"
#include "fixture.h"

#define EXPECT_DUMP(fixture, kind, text) \
	KUNIT_EXPECT_STREQ((fixture)->test, fixture_dump(fixture, ALLOCLAB_WALK_##kind), text)

static u64 granted(struct fixture *fixture, u64 size)
{
	return ask(fixture, ALLOC, .size = size).size;
}

static u64 resized(struct fixture *fixture, u64 block, u64 size)
{
	return ask(fixture, REALLOC, .block = block, .size = size).offset;
}

/* ---- buddy ---- */

static void buddy_splits_down_and_merges_back(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy", 128);

	KUNIT_EXPECT_EQ(test, must_alloc(f, 1), 0);
	EXPECT_DUMP(f, FREELIST,
		    "order 0 (16 bytes): 16\norder 1 (32 bytes): 32\norder 2 (64 bytes): 64\n");
	must_free(f, 0);
	EXPECT_DUMP(f, FREELIST, "order 3 (128 bytes): 0\n");
	KUNIT_EXPECT_EQ(test, fixture_stats(f).splits, 3);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).merges, 3);
}

static void buddy_uses_all_of_an_odd_arena_and_never_merges_roots(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy", 224);

	KUNIT_EXPECT_EQ(test, must_alloc(f, 32), 192);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 64), 128);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 128), 0);
	expect_status(f, NO_MEMORY, ALLOC, .size = 16);
	must_free(f, 192);
	must_free(f, 128);
	must_free(f, 0);
	expect_status(f, NO_MEMORY, ALLOC, .size = 129);
}

static void buddy_needs_under_a_byte_for_each_smallest_block(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "buddy", 16);

	for (u64 size = 16; size <= ALLOCLAB_MAX_ARENA; size += size / 3)
		KUNIT_EXPECT_LE(test, heap_metadata_bytes(&f->arena.spec, size), size / 16 + 512);
}

/* ---- slab ---- */

static void slab_rounds_to_a_class_and_passes_large_requests_on(struct kunit *test)
{
	struct fixture *pow2 = fixture_open(test, "slab", 64 * KIB);
	struct fixture *fine = fixture_open(test, "slab:classes=fine,large=freelist", 64 * KIB);

	KUNIT_EXPECT_EQ(test, granted(pow2, 0), 16);
	KUNIT_EXPECT_EQ(test, granted(pow2, 20), 32);
	KUNIT_EXPECT_EQ(test, granted(pow2, 2048), 2048);
	KUNIT_EXPECT_EQ(test, granted(pow2, 5000), 8192);
	KUNIT_EXPECT_EQ(test, granted(fine, 40), 48);
	KUNIT_EXPECT_EQ(test, granted(fine, 300), 320);
	KUNIT_EXPECT_EQ(test, granted(fine, 5000), 5008);
}

static void slab_dumps_a_bitmap_for_each_slab(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "slab:slab=128,keep=1", KIB);

	for (u32 i = 0; i < 5; i++)
		must_alloc(f, 16);
	for (u32 i = 0; i < 4; i++)
		must_alloc(f, 32);
	must_free(f, must_alloc(f, 64));
	must_free(f, 32);
	must_free(f, 128);
	EXPECT_DUMP(f, BITMAP,
		    "class 16 at 0: 11011000\nclass 32 at 128: 0111\nclass 64 at 256: 00\n");
}

static void slab_gives_an_empty_slab_back_at_once(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "slab", 4 * KIB);

	must_alloc(f, 16);
	expect_status(f, NO_MEMORY, ALLOC, .size = 32);
	must_free(f, 0);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 32), 0);
}

/* ---- bump, pool and bitmap ---- */

static void bump_grows_only_its_newest_block(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "bump", KIB);

	KUNIT_EXPECT_EQ(test, resized(f, must_alloc(f, 16), 64), 0);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 16), 64);
	KUNIT_EXPECT_EQ(test, resized(f, 0, 80), 80);
	KUNIT_EXPECT_EQ(test, fixture_extent(f, 0).kind, ALLOCLAB_EXTENT_DEAD);
}

static void pool_refuses_what_no_slot_can_serve(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "pool:size=48", KIB);

	KUNIT_EXPECT_EQ(test, ask(f, ALLOC, .size = 49).cause, ALLOCLAB_BAD_SIZE);
	KUNIT_EXPECT_EQ(test, ask(f, ALLOC, .size = 8, .align = 32).cause, ALLOCLAB_BAD_ALIGN);
}

static void bitmap_takes_whole_chunks(struct kunit *test)
{
	struct fixture *exact = fixture_open(test, "bitmap", 12 * KIB);
	struct fixture *pow2 = fixture_open(test, "bitmap:round=pow2", 12 * KIB);

	KUNIT_EXPECT_EQ(test, granted(exact, 32), KIB);
	KUNIT_EXPECT_EQ(test, granted(exact, 5100), 5 * KIB);
	KUNIT_EXPECT_EQ(test, granted(pow2, 5100), 8 * KIB);
	must_free(exact, 0);
	EXPECT_DUMP(exact, BITMAP, "chunks at 0: 011111000000\n");
}

static void bitmap_finds_a_run_across_words(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "bitmap:chunk=16", 200 * 16);

	must_alloc(f, 60 * 16);
	must_alloc(f, 70 * 16);
	must_alloc(f, 70 * 16);
	must_free(f, 60 * 16);
	expect_status(f, NO_MEMORY, ALLOC, .size = 70 * 16 + 1);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 70 * 16), 60 * 16);
}

/* ---- freelist and segfit ---- */

/* Leaves holes of these sizes, with a live block of 16 bytes above each. */
static void make_holes(struct fixture *f, const u64 *sizes, u32 count)
{
	u64 at = 0;

	for (u32 i = 0; i < count; i++) {
		must_alloc(f, sizes[i]);
		must_alloc(f, 16);
	}
	for (u32 i = 0; i < count; at += sizes[i++] + 16)
		must_free(f, at);
}

#define MAKE_HOLES(f, ...) \
	make_holes(f, (const u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64))

static void freelist_without_coalescing_fails_with_all_free(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "freelist:coalesce=off", 64);

	must_free(f, must_alloc(f, 32));
	EXPECT_DUMP(f, FREELIST, "list: 0+32 32+32\n");
	expect_status(f, NO_MEMORY, ALLOC, .size = 48);
}

static void freelist_as_in_k_and_r_cuts_from_the_top(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "freelist:fit=next,header=16,split=high", KIB);

	KUNIT_EXPECT_EQ(test, must_alloc(f, 20), KIB - 32);
	KUNIT_EXPECT_EQ(test, fixture_extent(f, KIB - 48).kind, ALLOCLAB_EXTENT_METADATA);
	EXPECT_DUMP(f, FREELIST, "list: 0+976\n");
}

static void segfit_takes_the_best_hole_and_the_wilderness_last(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "segfit", 4 * KIB);

	MAKE_HOLES(f, 96, 48, 2000);
	EXPECT_DUMP(f, FREELIST, "bin 48: 112+48\nbin 96: 0+96\nbin 1792: 176+2000 2192+1904\n");
	KUNIT_EXPECT_EQ(test, must_alloc(f, 33), 112);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 1100), 176);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 1100), 2192);
}

static void segfit_looks_past_a_bins_first_hole_before_it_fails(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "segfit", 1200 + 1040 + 32);

	MAKE_HOLES(f, 1200, 1040);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 1200), 0);
}

static void segfit_searches_little_among_many_holes(struct kunit *test)
{
	struct fixture *f = fixture_open(test, "segfit", MIB);

	f->unchecked = true;
	for (u32 i = 0; i < 400; i++)
		must_alloc(f, 1040);
	for (u32 i = 0; i < 400; i += 2)
		must_free(f, i * 1040);
	KUNIT_EXPECT_LE(test, ask(f, ALLOC, .size = 1100).searched, 2);
	KUNIT_EXPECT_LE(test, ask(f, ALLOC, .size = 1040, .align = 64 * KIB).searched, 33);
	fixture_check(f);
}

SPEC_PARAMS(resizer, "freelist", "bitmap:chunk=16", "buddy", "segfit");

static void a_block_resizes_in_place_while_there_is_room(struct kunit *test)
{
	struct fixture *f = fixture_open(test, spec_of(test), KIB);

	KUNIT_EXPECT_EQ(test, resized(f, must_alloc(f, 16), KIB), 0);
	KUNIT_EXPECT_EQ(test, resized(f, 0, 64), 0);
	KUNIT_EXPECT_EQ(test, must_alloc(f, 64), 64);
	KUNIT_EXPECT_EQ(test, resized(f, 0, 128), 128);
	KUNIT_EXPECT_EQ(test, fixture_stats(f).words_copied, 8);
}

SPEC_PARAMS(linked, "pool:size=16", "freelist:order=lifo", "freelist:order=size",
	    "freelist:fit=best", "segfit");

static void an_overwritten_link_is_reported_as_corrupt(struct kunit *test)
{
	struct fixture *f = fixture_open(test, spec_of(test), KIB);

	MAKE_HOLES(f, 16, 16, 16);
	f->unchecked = true;
	memset(f->arena.memory, 0x41, KIB);
	KUNIT_EXPECT_STREQ(test, fixture_finding(f), "a link of the free list was overwritten");
	ask(f, ALLOC, .size = 16);
	expect_status(f, CORRUPT, ALLOC, .size = 16);
}

static struct kunit_case scenario_cases[] = {
	KUNIT_CASE(buddy_splits_down_and_merges_back),
	KUNIT_CASE(buddy_uses_all_of_an_odd_arena_and_never_merges_roots),
	KUNIT_CASE(buddy_needs_under_a_byte_for_each_smallest_block),
	KUNIT_CASE(slab_rounds_to_a_class_and_passes_large_requests_on),
	KUNIT_CASE(slab_dumps_a_bitmap_for_each_slab),
	KUNIT_CASE(slab_gives_an_empty_slab_back_at_once),
	KUNIT_CASE(bump_grows_only_its_newest_block),
	KUNIT_CASE(pool_refuses_what_no_slot_can_serve),
	KUNIT_CASE(bitmap_takes_whole_chunks),
	KUNIT_CASE(bitmap_finds_a_run_across_words),
	KUNIT_CASE(freelist_without_coalescing_fails_with_all_free),
	KUNIT_CASE(freelist_as_in_k_and_r_cuts_from_the_top),
	KUNIT_CASE(segfit_takes_the_best_hole_and_the_wilderness_last),
	KUNIT_CASE(segfit_looks_past_a_bins_first_hole_before_it_fails),
	KUNIT_CASE(segfit_searches_little_among_many_holes),
	KUNIT_CASE_PARAM(a_block_resizes_in_place_while_there_is_room, resizer_gen_params),
	KUNIT_CASE_PARAM(an_overwritten_link_is_reported_as_corrupt, linked_gen_params),
	{ NULL },
};

static struct kunit_suite scenario_suite = { .name = "scenarios", .test_cases = scenario_cases };
kunit_test_suite(scenario_suite);
