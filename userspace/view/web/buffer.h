/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A buffer of numbers and strings, one after another, as the page's reader.js reads them back.
 *
 * A number is in LEB128: seven bits to a byte, low bits first, with the top bit set on all but the
 * last byte. Most that we record are small differences, and so take one.
 */
#ifndef ALLOCLAB_VIEW_WEB_BUFFER_H
#define ALLOCLAB_VIEW_WEB_BUFFER_H

#include "util/memory.h"

/* A vector of bytes. It starts zeroed, and the owner frees `items`. */
struct buffer {
	u8 *items;
	size_t count;
	size_t capacity;
};

static inline void put_number(struct buffer *buffer, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		*vector_push(buffer) = number | 0x80;
	*vector_push(buffer) = number;
}

/* Zigzag encoding: 0, -1, 1, -2... become 0, 1, 2, 3... */
static inline void put_signed(struct buffer *buffer, s64 number)
{
	put_number(buffer, number < 0 ? 2 * ~(u64)number + 1 : 2 * (u64)number);
}

/* The length comes first, so that a reader can skip the bytes until it wants them. */
static inline void put_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
	put_number(buffer, size);
	vector_reserve(buffer, buffer->count + size);
	if (size)
		memcpy(buffer->items + buffer->count, bytes, size);
	buffer->count += size;
}

static inline void put_string(struct buffer *buffer, const char *string)
{
	put_bytes(buffer, string, strlen(string));
}

#endif
