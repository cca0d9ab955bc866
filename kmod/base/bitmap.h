/* SPDX-License-Identifier: GPL-2.0 */
/* What flat bitmaps need beyond the kernel's own test_bit(), __set_bit() and find_next_bit(). */
#ifndef ALLOCLAB_BITMAP_H
#define ALLOCLAB_BITMAP_H

#include "base/env.h"

static_assert(BITS_PER_LONG == 64, "a word of a bitmap is taken to be a u64");

/* Enough words for bits 0 to `bits`: the extra bit lets a search start at the very end. */
static inline u64 bitmap_words(u64 bits)
{
	return BITS_TO_LONGS(bits + 1);
}

/* The part of the range [from, end) that lies in from's own word, as a mask for that word. */
static inline unsigned long bitmap_word_mask(u64 from, u64 end)
{
	return GENMASK_ULL(min(end - from, 64ULL) - 1, 0) << (from % 64);
}

/* The first bit of the next word. */
static inline u64 bitmap_next_word(u64 bit)
{
	return (bit | 63) + 1;
}

/* Like bitmap_set() and bitmap_clear(), whose positions have only 32 bits. */
static inline void bitmap_assign_range(unsigned long *map, u64 from, u64 end, bool value)
{
	for (; from < end; from = bitmap_next_word(from)) {
		if (value)
			map[from / 64] |= bitmap_word_mask(from, end);
		else
			map[from / 64] &= ~bitmap_word_mask(from, end);
	}
}

/* One past the last bit in [from, end) that has `value`, else `from`. */
static inline u64 bitmap_find_back(const unsigned long *map, u64 from, u64 end, bool value)
{
	while (from < end) {
		u64 start = max(from, ALIGN_DOWN(end - 1, 64));
		u64 hits =
			(value ? map[start / 64] : ~map[start / 64]) & bitmap_word_mask(start, end);

		if (hits)
			return ALIGN_DOWN(start, 64) + fls64(hits);
		end = start;
	}
	return from;
}

#endif
