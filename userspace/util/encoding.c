// SPDX-License-Identifier: GPL-2.0
/* Tells UTF-8 from the UTF-16 that Windows' editors and shells may write. */
#include "util/encoding.h"

/* Enough that random bytes, which make a good key, do not look like text by chance. */
#define SAMPLE_BYTES 16

static bool has_mark(const char *bytes, size_t size, const char *mark)
{
	return size >= strlen(mark) && !memcmp(bytes, mark, strlen(mark));
}

/* With no mark, UTF-16 shows as a NUL beside each ASCII character. */
static bool has_alternate_nuls(const char *bytes, size_t size)
{
	for (size_t i = 1; i < min_t(u64, size, SAMPLE_BYTES); i++)
		if (!bytes[i] == !bytes[i - 1])
			return false;
	return size >= 4;
}

int utf8_start(const char *name, const char *bytes, size_t size, char *why)
{
	if (has_mark(bytes, size, "\xff\xfe") || has_mark(bytes, size, "\xfe\xff") ||
	    has_alternate_nuls(bytes, size))
		return explain(why, -EINVAL, "%s: this is UTF-16 text; save it as UTF-8", name);
	return has_mark(bytes, size, "\xef\xbb\xbf") ? 3 : 0;
}
