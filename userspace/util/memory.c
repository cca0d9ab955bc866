// SPDX-License-Identifier: GPL-2.0
/* The program's own memory. */
#include "util/memory.h"

static _Noreturn void out_of_memory(void)
{
	fputs("alloclab: out of memory\n", stderr);
	exit(2);
}

void *must(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

char *xstrdup(const char *string)
{
	return must(strdup(string));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *string;
	int length;

	va_start(args, format);
	length = vasprintf(&string, format, args);
	va_end(args);
	return must(length < 0 ? NULL : string);
}

void *xmap_insert(struct map *map, u64 key)
{
	if (map_is_full(map) && map_grow(map))
		out_of_memory();
	return map_insert(map, key);
}

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t bytes;

	*capacity = max(max_t(u64, needed, 16), 2 * *capacity);
	if (__builtin_mul_overflow(*capacity, item_size, &bytes))
		out_of_memory();
	return must(realloc(items, bytes));
}
