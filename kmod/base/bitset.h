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

/* Adds the members that `mask` picks from one word. A summary changes only if the word was 0. */
static inline void bitset_add_word(struct bitset *set, u64 index, u64 mask)
{
	unsigned long *const *level = set->level;

	do {
		u64 before = (*level)[index];

		(*level)[index] = before | mask;
		if (before)
			return;
		mask = 1ULL << (index % 64);
		index /= 64;
	} while (*++level);
}

static inline void bitset_remove_word(struct bitset *set, u64 index, u64 mask)
{
	unsigned long *const *level = set->level;

	do {
		(*level)[index] &= ~mask;
		if ((*level)[index])
			return;
		mask = 1ULL << (index % 64);
		index /= 64;
	} while (*++level);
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

/* The smallest member that is at least `n`, or BITSET_NONE. `n` is at most set->bits. */
static inline u64 bitset_next(const struct bitset *set, u64 n)
{
	unsigned long *const *level = set->level;
	u64 word;

	while (!(word = (*level)[n / 64] >> (n % 64))) {
		if (!*++level)
			return BITSET_NONE;
		n = n / 64 + 1;
	}
	n += __ffs64(word);
	while (level != set->level)
		n = n * 64 + __ffs64((*--level)[n]);
	return n;
}

/* The largest member that is at most `n`, or BITSET_NONE. `n` is at most set->bits. */
static inline u64 bitset_prev(const struct bitset *set, u64 n)
{
	unsigned long *const *level = set->level;
	u64 word;

	while (!(word = (*level)[n / 64] & GENMASK_ULL(n % 64 + 1 - 1, 0))) {
		if (n < 64)
			return BITSET_NONE;
		level++;
		n = n / 64 - 1;
	}
	n = ALIGN_DOWN(n, 64) + ilog2(word);
	while (level != set->level)
		n = n * 64 + ilog2((*--level)[n]);
	return n;
}

/*
 * Counts the members that the summaries lead to, so a summary that lacks a bit makes the count
 * short. One with a bit too many makes it BITSET_NONE, and a search unsafe. May yield.
 */
u64 bitset_count(const struct bitset *set);

#endif
