/* SPDX-License-Identifier: GPL-2.0 */
/* Users' text is read as UTF-8. */
#ifndef ALLOCLAB_UTIL_ENCODING_H
#define ALLOCLAB_UTIL_ENCODING_H

#include "base/text.h"

/* Given a file's first bytes, returns the length of any byte-order mark, or refuses UTF-16. */
int utf8_start(const char *name, const char *bytes, size_t size, char *why);

#endif
