// SPDX-License-Identifier: GPL-2.0
/* Making phrases. One that is too long is cut short. */
#include "view/text/phrase.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/numeral.h"

struct phrase size_phrase(u64 size)
{
	return phrase_of("%s", SIZE(size));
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
