// SPDX-License-Identifier: GPL-2.0
/* Small jobs on strings. */
#include "util/strings.h"

#include "util/memory.h"

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) >= strlen(suffix) &&
	       !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

void make_printable(char *text)
{
	for (; *text; text++)
		if (iscntrl((u8)*text))
			*text = '?';
}

json_t *json_from_bytes(const char *bytes)
{
	json_t *string = json_string(bytes);
	char *plain __free(free) = NULL;

	if (string)
		return string;
	plain = xstrdup(bytes);
	for (char *at = plain; *at; at++)
		if ((u8)*at >= 0x80)
			*at = '?';
	return json_string(plain);
}
