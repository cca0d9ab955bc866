/* SPDX-License-Identifier: GPL-2.0 */
/* A few words, passed by value so that one printf() can take several and none needs freeing. */
#ifndef ALLOCLAB_VIEW_SHORT_TEXT_H
#define ALLOCLAB_VIEW_SHORT_TEXT_H

#include "base/text.h"

struct short_text {
	char text[48];
};

__printf(1, 2) struct short_text short_printf(const char *format, ...);

#endif
