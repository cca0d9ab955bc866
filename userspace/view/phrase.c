// SPDX-License-Identifier: GPL-2.0
/* Making phrases. One that is too long is cut short. */
#include "view/phrase.h"

#include <stdarg.h>
#include <stdio.h>

struct phrase size_phrase(u64 size)
{
	struct phrase phrase;
	struct text text = text_in(phrase.text, sizeof(phrase.text));

	text_add_size(&text, size);
	return phrase;
}

struct phrase phrase_of(const char *format, ...)
{
	struct phrase phrase;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, arguments);
	va_end(arguments);
	return phrase;
}
