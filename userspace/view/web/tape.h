/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tape: numbers and strings, one after another, as the page's tape.js reads them back.
 *
 * A number takes seven bits to a byte, low bits first, with the top bit set on all but the last
 * byte. Most that we record are small differences, and so take one.
 */
#ifndef ALLOCLAB_VIEW_REPORT_TAPE_H
#define ALLOCLAB_VIEW_REPORT_TAPE_H

#include <string.h>

#include "util/memory.h"

/* Starts zeroed. The owner frees `items`. */
struct tape {
	u8 *items;
	size_t count;
	size_t capacity;
};

static inline void tape_number(struct tape *tape, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		*vector_push(tape) = number | 0x80;
	*vector_push(tape) = number;
}

/* 0, -1, 1, -2... become 0, 1, 2, 3... */
static inline void tape_signed(struct tape *tape, s64 number)
{
	tape_number(tape, number < 0 ? 2 * ~(u64)number + 1 : 2 * (u64)number);
}

static inline void tape_append(struct tape *tape, const void *bytes, size_t size)
{
	if (!size)
		return;
	vector_reserve(tape, tape->count + size);
	memcpy(tape->items + tape->count, bytes, size);
	tape->count += size;
}

/* The length comes first, so that a reader can skip the bytes until it wants them. */
static inline void tape_bytes(struct tape *tape, const void *bytes, size_t size)
{
	tape_number(tape, size);
	tape_append(tape, bytes, size);
}

static inline void tape_string(struct tape *tape, const char *string)
{
	tape_bytes(tape, string, strlen(string));
}

#endif
