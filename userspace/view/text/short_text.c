// SPDX-License-Identifier: GPL-2.0
/* Making a short text. What does not fit is cut off. */
#include "view/text/short_text.h"

struct short_text short_printf(const char *format, ...)
{
	struct short_text result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}
