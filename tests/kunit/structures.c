// SPDX-License-Identifier: GPL-2.0
/* The core's bitmaps, bitsets and hash table, each against a plain array. */
#include "base/bitset.h"
#include "base/random.h"
#include "fixture.h"

static u64 plain_next(const bool *plain, u64 from, u64 end, bool value)
{
	while (from < end && plain[from] != value)
		from++;
	return from;
}

/* One past the last that has `value`. */
static u64 plain_back(const bool *plain, u64 from, u64 end, bool value)
{
	while (from < end && plain[end - 1] != value)
		end--;
	return end;
}

static void a_bitmap_is_filled_and_searched_across_words(struct kunit *test)
{
	bool plain[200] = { false };
	unsigned long words[4] = { 0 };
	u64 seed = 1;

	for (u32 step = 0; step < 200 * EFFORT; step++) {
		u64 end = random_below(&seed, sizeof(plain) + 1),
		    from = random_below(&seed, end + 1);
		bool value = step % 2;

		KUNIT_ASSERT_EQ(test,
				value ? find_next_bit(words, end, from) :
					find_next_zero_bit(words, end, from),
				plain_next(plain, from, end, value));
		KUNIT_ASSERT_EQ(test, bitmap_find_back(words, from, end, value),
				plain_back(plain, from, end, value));
		bitmap_assign_range(words, from, end, value);
		memset(plain + from, value, end - from);
	}
}

static void compare_bitset(struct kunit *test, u64 bits)
{
	u64 *memory = fixture_memory(test, bitset_bytes(bits)), seed = bits;
	bool *plain = fixture_memory(test, bits + 1);
	struct bitset set;

	KUNIT_ASSERT_PTR_EQ(test, bitset_init(&set, memory, bits), memory + bitset_bytes(bits) / 8);
	for (u32 step = 0; step < 40 * EFFORT; step++) {
		u64 at = random_below(&seed, bits + 1),
		    next = plain_next(plain, at, bits + 1, true);
		bool add = step % 3;
		u64 end = at + random_below(&seed, min(bits - at, add ? 70 : bits) + 1) + 1;

		KUNIT_ASSERT_EQ(test, bitset_has(&set, at), plain[at]);
		KUNIT_ASSERT_EQ(test, bitset_next(&set, at), next > bits ? BITSET_NONE : next);
		KUNIT_ASSERT_EQ(test, bitset_prev(&set, at),
				plain_back(plain, 0, at + 1, true) - 1);
		(add ? bitset_add_range : bitset_remove_range)(&set, at, end);
		memset(plain + at, add, end - at);
	}
}

static void a_bitset_finds_its_neighbours_at_each_depth(struct kunit *test)
{
	static const u64 sizes[] = { 0, 1, 63, 64, 65, 4031, 4032, 4095, 4096, 9000 };

	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++)
		compare_bitset(test, sizes[i]);
}

static void a_deep_bitset_finds_members_far_apart(struct kunit *test)
{
	struct bitset set;

	bitset_init(&set, fixture_memory(test, bitset_bytes(MIB)), MIB);
	bitset_add(&set, 3);
	bitset_add(&set, MIB - 1);
	KUNIT_EXPECT_EQ(test, bitset_next(&set, 4), MIB - 1);
	KUNIT_EXPECT_EQ(test, bitset_prev(&set, MIB - 2), 3);
	bitset_remove(&set, 3);
	KUNIT_EXPECT_EQ(test, bitset_prev(&set, MIB - 2), BITSET_NONE);
}

static void release_map(void *map)
{
	map_destroy(map);
}

static void a_map_keeps_its_entries_through_growth_and_removal(struct kunit *test)
{
	u64 *plain = fixture_memory(test, 500 * sizeof(*plain));
	struct map *map = fixture_memory(test, sizeof(*map));
	u64 seed = 1, count = 0, cursor = 0, key, *value;

	*map = MAP_OF(u64);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_map, map), 0);
	for (u64 step = 1; step <= 1000 * EFFORT; step++) {
		key = random_below(&seed, 500);
		value = map_find(map, key * 16);
		KUNIT_ASSERT_EQ(test, value ? *value : 0, plain[key]);
		if (value) {
			map_remove(map, value);
		} else {
			if (map_is_full(map))
				KUNIT_ASSERT_EQ(test, map_grow(map), 0);
			value = map_insert(map, key * 16);
			KUNIT_ASSERT_EQ(test, *value, 0);
			*value = step;
		}
		plain[key] = plain[key] ? 0 : step;
	}
	for (; (value = map_next(map, &cursor, &key)); count++)
		KUNIT_ASSERT_EQ(test, *value, plain[key / 16]);
	KUNIT_EXPECT_EQ(test, count, map->count);
}

static struct kunit_case structure_cases[] = {
	KUNIT_CASE(a_bitmap_is_filled_and_searched_across_words),
	KUNIT_CASE(a_bitset_finds_its_neighbours_at_each_depth),
	KUNIT_CASE(a_deep_bitset_finds_members_far_apart),
	KUNIT_CASE(a_map_keeps_its_entries_through_growth_and_removal),
	{ NULL },
};

static struct kunit_suite structure_suite = { .name = "structures", .test_cases = structure_cases };
kunit_test_suite(structure_suite);
