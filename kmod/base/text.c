// SPDX-License-Identifier: GPL-2.0
/* Sizes and messages as text. */
#include "base/text.h"

static const char units[] = "KMGT";

void text_add(struct text *text, const char *format, ...)
{
	size_t left = text->size - text->length;
	va_list args;
	int wanted;

	va_start(args, format);
	wanted = vsnprintf(text->buffer + text->length, left, format, args);
	va_end(args);
	text->length += min_t(size_t, wanted, left - 1);
}

void text_add_size(struct text *text, u64 size)
{
	u32 unit = size ? min_t(u64, __ffs64(size) / 10, strlen(units)) : 0;

	text_add(text, "%llu", size >> 10 * unit);
	if (unit)
		text_add(text, "%c", units[unit - 1]);
}

void explain_why(char *why, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(why, ALLOCLAB_MESSAGE_MAX, format, args);
	va_end(args);
}

bool word_is(const char *word, size_t length, const char *name)
{
	return strlen(name) == length && !strncasecmp(word, name, length);
}

/* 16 for what is no digit. */
static u32 digit_value(u8 letter)
{
	if (letter >= '0' && letter <= '9')
		return letter - '0';
	return isxdigit(letter) ? tolower(letter) - 'a' + 10 : 16;
}

/* The power of two that a suffix stands for, or -1. */
static int suffix_shift(const char *suffix, size_t length)
{
	if (!length || word_is(suffix, length, "B"))
		return 0;
	for (int unit = 0; units[unit]; unit++)
		if (toupper((u8)suffix[0]) == units[unit] &&
		    (length == 1 || word_is(suffix + 1, length - 1, "B") ||
		     word_is(suffix + 1, length - 1, "iB")))
			return 10 * (unit + 1);
	return -1;
}

int parse_size(const char *word, size_t length, u64 *size)
{
	bool hex = length > 2 && word_is(word, 2, "0x");
	size_t first = hex ? 2 : 0, at;
	u32 base = hex ? 16 : 10;
	bool wrapped = false;
	u64 value = 0;
	int shift;

	for (at = first; at < length && digit_value(word[at]) < base; at++) {
		wrapped |= __builtin_mul_overflow(value, (u64)base, &value);
		wrapped |= __builtin_add_overflow(value, (u64)digit_value(word[at]), &value);
	}
	shift = suffix_shift(word + at, length - at);
	if (at == first || shift < 0)
		return -EINVAL;
	if (wrapped || value > U64_MAX >> shift)
		return -ERANGE;
	*size = value << shift;
	return 0;
}

int read_size(const char *what, struct word word, u64 least, u64 most, u64 *size, char *why)
{
	int error = parse_size(word.text, word.length, size);
	struct text text;

	if (!error && *size >= least && *size <= most)
		return 0;
	if (error == -ERANGE)
		return explain(why, -EINVAL, "'%.*s' does not fit in 64 bits", QUOTE(word));
	text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	if (error) {
		text_add(&text, "%s must be a number such as 100, 0x40 or 4K", what);
	} else if (most == U64_MAX) {
		text_add(&text, "%s must be at least %llu", what, least);
	} else {
		text_add(&text, "%s must be from ", what);
		text_add_size(&text, least);
		text_add(&text, " to ");
		text_add_size(&text, most);
	}
	text_add(&text, ", not '%.*s'", QUOTE(word));
	return -EINVAL;
}
