/* SPDX-License-Identifier: GPL-2.0 */
/* The words that both homes read and write: sizes and messages. */
#ifndef ALLOCLAB_TEXT_H
#define ALLOCLAB_TEXT_H

#include "base/env.h"

/* A string being built in a fixed buffer. What does not fit is cut off. */
struct text {
	char *buffer;
	size_t size;
	size_t length;
};

static inline struct text text_in(char *buffer, size_t size)
{
	buffer[0] = '\0';
	return (struct text){ .buffer = buffer, .size = size };
}

__printf(2, 3) void text_add(struct text *text, const char *format, ...);
/* Appends a size as parse_size() reads it: 100, 4K, 64M. */
void text_add_size(struct text *text, u64 size);

/*
 * A function that can fail for a reason the user should hear takes `char *why`, a buffer of
 * ALLOCLAB_MESSAGE_MAX bytes, and ends with `return explain(why, -EINVAL, "cause")`.
 */
__printf(2, 3) void explain_why(char *why, const char *format, ...);
#define explain(why, error, ...) (explain_why(why, __VA_ARGS__), (error))

/* A part of a longer string. */
struct word {
	const char *text;
	size_t length;
};

#define WORD(string) ((struct word){ string, strlen(string) })
/* The arguments for "%.*s", cut short enough for the rest of a message to fit. */
#define QUOTE(word) (int)((word).length < 70 ? (word).length : 70), (word).text

/* Reads 100, 0x40, 4K, 4KB or 4KiB, in either case. Returns 0, -EINVAL or -ERANGE. */
int parse_size(const char *word, size_t length, u64 *size);
/* The same within a range, with a message that calls the number `what`. Returns 0 or -EINVAL. */
int read_size(const char *what, struct word word, u64 least, u64 most, u64 *size, char *why);
/* Compares in either case. */
bool word_is(const char *word, size_t length, const char *name);

#endif
