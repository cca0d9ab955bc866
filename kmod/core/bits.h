/* SPDX-License-Identifier: GPL-2.0 */
/* Arithmetic on powers of two, and flat bitmaps of 64-bit words. */
#ifndef ALLOCLAB_BITS_H
#define ALLOCLAB_BITS_H

#include "core/env.h"

static inline u64 smaller(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 larger(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline bool is_pow2(u64 n)
{
	return n && !(n & (n - 1));
}

/* These two are undefined for 0. */
static inline u32 lowest_bit(u64 word)
{
	return __builtin_ctzll(word);
}

static inline u32 highest_bit(u64 word)
{
	return 63 ^ __builtin_clzll(word);
}

static inline u32 log2_up(u64 n)
{
	return n > 1 ? highest_bit(n - 1) + 1 : 0;
}

/* `align` is a power of two. */
static inline u64 align_up(u64 n, u64 align)
{
	return (n + align - 1) & ~(align - 1);
}

static inline u64 align_down(u64 n, u64 align)
{
	return n & ~(align - 1);
}

/* A word with its lowest `count` bits set, for a count from 1 to 64. */
static inline u64 low_bits(u64 count)
{
	return ~0ULL >> (64 - count);
}

/* Enough words for bits 0 to `bits`: the spare bit lets a search start at the very end. */
static inline u64 bits_words(u64 bits)
{
	return bits / 64 + 1;
}

static inline bool bits_test(const u64 *words, u64 bit)
{
	return words[bit / 64] >> (bit % 64) & 1;
}

static inline void bits_set(u64 *words, u64 bit)
{
	words[bit / 64] |= 1ULL << (bit % 64);
}

static inline void bits_clear(u64 *words, u64 bit)
{
	words[bit / 64] &= ~(1ULL << (bit % 64));
}

/* The part of the range [from, end) that lies in from's own word, as a mask for that word. */
static inline u64 bits_mask(u64 from, u64 end)
{
	return low_bits(smaller(end - from, 64)) << (from % 64);
}

/* The first bit of the next word. */
static inline u64 bits_next_word(u64 bit)
{
	return (bit | 63) + 1;
}

static inline void bits_fill(u64 *words, u64 from, u64 end, bool value)
{
	for (; from < end; from = bits_next_word(from)) {
		if (value)
			words[from / 64] |= bits_mask(from, end);
		else
			words[from / 64] &= ~bits_mask(from, end);
	}
}

/* The first bit in [from, end) that has `value`, else `end`. Takes a step for each word. */
static inline u64 bits_find(const u64 *words, u64 from, u64 end, bool value)
{
	for (; from < end; from = bits_next_word(from)) {
		u64 hits = (value ? words[from / 64] : ~words[from / 64]) & bits_mask(from, end);

		if (hits)
			return align_down(from, 64) + lowest_bit(hits);
	}
	return end;
}

/* One past the last bit in [from, end) that has `value`, else `from`. */
static inline u64 bits_find_back(const u64 *words, u64 from, u64 end, bool value)
{
	while (from < end) {
		u64 start = larger(from, align_down(end - 1, 64));
		u64 hits = (value ? words[start / 64] : ~words[start / 64]) & bits_mask(start, end);

		if (hits)
			return align_down(start, 64) + highest_bit(hits) + 1;
		end = start;
	}
	return from;
}

#endif
