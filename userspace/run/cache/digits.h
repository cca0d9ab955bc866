/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads numbers eight digits at a time, as the bytes of one 64-bit word. A loop over the digits
 * would cost more than simulating the access, mostly in mispredicting where it ends.
 *
 * Up to seven bytes before a number are loaded with it, which LINE_MARGIN allows. Loading those
 * after it would stall the CPU on the NUL that has only just been stored there.
 */
#ifndef ALLOCLAB_CACHE_DIGITS_H
#define ALLOCLAB_CACHE_DIGITS_H

#include "base/env.h"

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

/* The first character is the lowest byte. */
static inline u64 load_eight(const char *text)
{
	u64 word;

	memcpy(&word, text, sizeof(word));
	return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* Sets the top bit of each byte that lies from `low` to `high`, up to the first that does not. */
static inline u64 bytes_between(u64 word, u8 low, u8 high)
{
	return (word + EACH_BYTE(0x80 - low)) & ~(word + EACH_BYTE(0x7f - high)) & EACH_BYTE(0x80);
}

/* Eight digits' values, joined pairwise into numbers of two digits, then four, then eight. */
static inline u64 join_digits(u64 digits, u64 base)
{
	digits = (digits * (1 + (base << 8)) >> 8) & 0x00ff00ff00ff00ffULL;
	digits = (digits * (1 + (base * base << 16)) >> 16) & 0x0000ffff0000ffffULL;
	return digits * (1 + (base * base * base * base << 32)) >> 32;
}

/* Reads the `count` digits before `end`, from 1 to 8. Returns false if any is no digit. */
static __always_inline bool read_eight(const char *end, size_t count, u64 base, u64 *value)
{
	u64 wanted = ~0ULL << (64 - 8 * count);
	u64 word = load_eight(end - 8) & wanted;
	u64 letters = base == 16 ? bytes_between(word | EACH_BYTE(0x20), 'a', 'f') : 0;

	*value = join_digits((word & EACH_BYTE(0x0f)) + (letters >> 7) * 9, base);
	return (bytes_between(word, '0', '9') | letters) == (EACH_BYTE(0x80) & wanted);
}

/* Returns false unless all from `text` up to `end` is one number that fits 64 bits. */
static __always_inline bool read_number(const char *text, const char *end, u64 base, u64 *number)
{
	size_t head = (end - text - 1) % 8UL + 1;
	u64 more;

	if (text >= end || !read_eight(text + head, head, base, number))
		return false;
	for (text += head; text < end; text += 8)
		if (!read_eight(text + 8, 8, base, &more) ||
		    __builtin_mul_overflow(*number, base == 16 ? 1ULL << 32 : 100000000, number) ||
		    __builtin_add_overflow(*number, more, number))
			return false;
	return true;
}

#endif
