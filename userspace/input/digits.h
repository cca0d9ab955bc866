/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads numbers for the trace readers, 16 digits at once. A loop over the digits would be most of
 * a trace's cost, mainly in mispredicting where it ends. What people type goes to read_size().
 *
 * The 16 bytes before a number's end are loaded, which LINE_MARGIN allows. Loading those after its
 * start would stall the CPU on the NUL that has only just been stored at the end of the line.
 */
#ifndef ALLOCLAB_INPUT_DIGITS_H
#define ALLOCLAB_INPUT_DIGITS_H

#include "base/env.h"

typedef u8 bytes16 __attribute__((vector_size(16)));
typedef u16 pairs8 __attribute__((vector_size(16)));
typedef u64 halves2 __attribute__((vector_size(16)));
typedef u8 bytes8 __attribute__((vector_size(8)));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "a pair's first byte must be its low one");

/* The values of the 16 bytes before `end`. Each that is no digit is 0xff in *others. */
static __always_inline bytes16 load_digits(const char *end, u32 base, bytes16 *others)
{
	bytes16 text, is_letter = { 0 };

	memcpy(&text, end - sizeof(text), sizeof(text));
	if (base == 16)
		is_letter = (bytes16)((text | 0x20) - 'a' <= 5);
	*others = ~((bytes16)(text - '0' <= 9) | is_letter);
	return (text & 15) + (is_letter & 9);
}

/* Sixteen values below 16 as one number, the last being its lowest digit. */
static __always_inline u64 join_hex(bytes16 digits)
{
	pairs8 pairs = (pairs8)digits;

	return __builtin_bswap64((u64) __builtin_convertvector(pairs << 4 | pairs >> 8, bytes8));
}

/* Likewise below 10. Neighbours are joined into numbers of two digits, then four, eight and 16. */
static __always_inline u64 join_decimal(bytes16 digits)
{
	u64 parts = (u64) __builtin_convertvector((pairs8)digits * (1 + (10 << 8)) >> 8, bytes8);

	parts = (parts & 0x00ff00ff00ff00ff) * 100 + (parts >> 8 & 0x00ff00ff00ff00ff);
	parts = (parts & 0x0000ffff0000ffff) * 10000 + (parts >> 16 & 0x0000ffff0000ffff);
	return (parts & U32_MAX) * 100000000 + (parts >> 32);
}

/* Reads the hexadecimal digits that end at `end`, up to 16 of them, and returns how many. */
static __always_inline unsigned int hex_before(const char *end, u64 *value)
{
	bytes16 others, digits = load_digits(end, 16, &others);
	u64 stops = join_hex(others & 15);

	*value = join_hex(digits) & ((stops & -stops) - 1);
	return stops ? __ffs64(stops) / 4 : 16;
}

/* Reads the `count` digits before `end`, from 1 to 16. Returns false if any is no digit. */
static __always_inline bool read_digits(const char *end, size_t count, u32 base, u64 *value)
{
	static const u8 masks[32] = { [16 ... 31] = 0xff };
	bytes16 wanted, others, digits = load_digits(end, base, &others);

	memcpy(&wanted, masks + count, sizeof(wanted));
	*value = base == 16 ? join_hex(digits & wanted) : join_decimal(digits & wanted);
	others &= wanted;
	return !(((halves2)others)[0] | ((halves2)others)[1]);
}

/* Returns false unless all from `text` up to `end` is one number that fits 64 bits. */
static __always_inline bool read_number(const char *text, const char *end, u32 base, u64 *number)
{
	size_t head = (end - text - 1) % 16UL + 1;
	u64 more;

	if (text >= end || !read_digits(text + head, head, base, number))
		return false;
	for (text += head; unlikely(text < end); text += 16)
		if (!read_digits(text + 16, 16, base, &more) || (base == 16 && *number) ||
		    __builtin_mul_overflow(*number, 10000000000000000, number) ||
		    __builtin_add_overflow(*number, more, number))
			return false;
	return true;
}

static inline bool has_hex_prefix(const char *text)
{
	return text[0] == '0' && (text[1] | 0x20) == 'x';
}

/* Reads digits of base 10 or 16, or of 16 after 0x, and moves *rest past them. */
static inline bool take_number(const char **rest, u32 base, u64 *number)
{
	const char *first = *rest, *end;

	if (has_hex_prefix(first)) {
		base = 16;
		first += 2;
	}
	for (end = first; base == 16 ? isxdigit((u8)*end) : isdigit((u8)*end);)
		end++;
	*rest = end;
	return read_number(first, end, base, number);
}

#endif
