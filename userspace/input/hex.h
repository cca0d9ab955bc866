/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads up to 16 hexadecimal digits at once. A loop over them would be most of a trace's cost.
 *
 * Unlike cache/digits.h, it must also find where the number starts. Doing that with two 64-bit
 * words instead of one vector adds a twentieth to the instructions of a whole run.
 */
#ifndef ALLOCLAB_TRACE_HEX_H
#define ALLOCLAB_TRACE_HEX_H

#include "base/env.h"

typedef u8 bytes16 __attribute__((vector_size(16)));
typedef u16 pairs8 __attribute__((vector_size(16)));
typedef u8 bytes8 __attribute__((vector_size(8)));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "a pair's first byte must be its low one");

/* Sixteen values below 16 as one number, the last being its lowest digit. */
static __always_inline u64 pack_nibbles(bytes16 nibbles)
{
	pairs8 pairs = (pairs8)nibbles;

	return __builtin_bswap64((u64) __builtin_convertvector(pairs << 4 | pairs >> 8, bytes8));
}

/* Reads the digits that end at `end`, and returns how many. It looks at all 16 bytes before it. */
static __always_inline unsigned int hex_before(const char *end, u64 *value)
{
	bytes16 text, is_digit, is_letter;
	u64 others;

	memcpy(&text, end - sizeof(text), sizeof(text));
	is_digit = (bytes16)(text - '0' <= 9);
	is_letter = (bytes16)((text | 0x20) - 'a' <= 5);
	others = pack_nibbles(~(is_digit | is_letter) & 15);
	*value = pack_nibbles((text & 15) + (is_letter & 9)) & ((others & -others) - 1);
	return others ? __builtin_ctzll(others) / 4 : 16;
}

#endif
