/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set of numbers that finds its next or previous member without a scan.
 *
 *   level 1    0         1         0         1        one bit for each word below: is it nonzero?
 *   level 0    00000000  00100100  00000000  10000000 one bit for each number
 *
 * Levels are added until one word covers everything, so six levels hold 2^36 numbers and each
 * operation reads at most two words a level. Zeroed memory is the empty set, which lets an arena
 * of any size be set up in constant time. The summaries add 1.6% to the plain bitmap.
 */
#ifndef ALLOCLAB_BITSET_H
#define ALLOCLAB_BITSET_H

#include "base/bitmap.h"

#define BITSET_LEVELS 7
#define BITSET_NONE   U64_MAX

struct bitset {
	unsigned long
		*level[BITSET_LEVELS + 1]; /* NULL after the last; level[0] is a flat bitmap */
	u64 bits;
};

static inline u64 bitset_bytes(u64 bits)
{
	u64 words = 0;

	do {
		bits = bitmap_words(bits);
		words += bits;
	} while (bits > 1);
	return words * sizeof(u64);
}

/* Lays an empty set over bitset_bytes(bits) of zeroed memory, and returns what follows them. */
static inline void *bitset_init(struct bitset *set, void *memory, u64 bits)
{
	unsigned long **level = set->level;

	set->bits = bits;
	do {
		bits = bitmap_words(bits);
		*level++ = memory;
		memory += bits * sizeof(long);
	} while (bits > 1);
	*level = NULL;
	return memory;
}

static inline bool bitset_has(const struct bitset *set, u64 n)
{
	return test_bit(n, set->level[0]);
}

/* The rare halves of what follows: a word has stopped being 0, or has become 0. */
void bitset_add_summary(struct bitset *set, u64 index);
void bitset_remove_summary(struct bitset *set, u64 index);

/* Adds the members that `mask` picks from one word. */
static inline void bitset_add_word(struct bitset *set, u64 index, u64 mask)
{
	u64 before = set->level[0][index];

	set->level[0][index] = before | mask;
	if (unlikely(!before))
		bitset_add_summary(set, index);
}

static inline void bitset_remove_word(struct bitset *set, u64 index, u64 mask)
{
	u64 after = set->level[0][index] & ~mask;

	set->level[0][index] = after;
	if (unlikely(!after))
		bitset_remove_summary(set, index);
}

static inline void bitset_add(struct bitset *set, u64 n)
{
	bitset_add_word(set, n / 64, 1ULL << (n % 64));
}

static inline void bitset_remove(struct bitset *set, u64 n)
{
	bitset_remove_word(set, n / 64, 1ULL << (n % 64));
}

static inline void bitset_add_range(struct bitset *set, u64 from, u64 end)
{
	for (; from < end; from = bitmap_next_word(from))
		bitset_add_word(set, from / 64, bitmap_word_mask(from, end));
}

static inline void bitset_remove_range(struct bitset *set, u64 from, u64 end)
{
	for (; from < end; from = bitmap_next_word(from))
		bitset_remove_word(set, from / 64, bitmap_word_mask(from, end));
}

/* The searches below, for when the answer is not in n's own word. */
u64 bitset_next_far(const struct bitset *set, u64 n);
u64 bitset_prev_far(const struct bitset *set, u64 n);

/* The smallest member that is at least `n`, or BITSET_NONE. `n` is at most set->bits. */
static inline u64 bitset_next(const struct bitset *set, u64 n)
{
	u64 word = set->level[0][n / 64] >> (n % 64);

	return likely(word) ? n + __ffs64(word) : bitset_next_far(set, n);
}

/* The largest member that is at most `n`, or BITSET_NONE. `n` is at most set->bits. */
static inline u64 bitset_prev(const struct bitset *set, u64 n)
{
	u64 word = set->level[0][n / 64] << (63 - n % 64);

	return likely(word) ? n - (63 - __fls(word)) : bitset_prev_far(set, n);
}

/*
 * Counts the members that the summaries lead to, so a summary that lacks a bit makes the count
 * short. One with a bit too many makes it BITSET_NONE, and a search unsafe. May yield.
 */
u64 bitset_count(const struct bitset *set);

#endif
