/* SPDX-License-Identifier: GPL-2.0 */
/* A few words, passed by value so that one printf() can take several and none needs freeing. */
#ifndef ALLOCLAB_VIEW_PHRASE_H
#define ALLOCLAB_VIEW_PHRASE_H

#include "base/text.h"

struct phrase {
	char text[48];
};

__printf(1, 2) struct phrase phrase_of(const char *format, ...);
/* Exact, as a script would spell it: 100, 4K. */
struct phrase size_phrase(u64 size);

#endif
