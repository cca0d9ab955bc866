/* SPDX-License-Identifier: GPL-2.0 */
/* The program's own memory. Running out of it ends the program, with a message and status 2. */
#ifndef ALLOCLAB_UTIL_MEMORY_H
#define ALLOCLAB_UTIL_MEMORY_H

#include <stdlib.h>

#include "base/map.h"

/*
 * As in the kernel's cleanup.h, a variable declared `char *path __free(free) = ...` is freed when
 * it goes out of scope. It needs an initialiser, and no goto may jump past it.
 */
#define __free(name) __attribute__((cleanup(free_with_##name)))
#define DEFINE_FREE(name, type, call)                       \
	static inline void free_with_##name(void *variable) \
	{                                                   \
		type _T = *(type *)variable;                \
		call;                                       \
	}

DEFINE_FREE(free, void *, free(_T))
/* These two ignore errors, so they are for files where a failed close loses nothing. */
DEFINE_FREE(close, int, if (_T >= 0) close(_T))
DEFINE_FREE(fclose, FILE *, if (_T) fclose(_T))

/* Passes on the result of a function that gives NULL for want of memory. */
__attribute__((returns_nonnull)) void *must(void *memory);

void *xcalloc(size_t count, size_t size);
char *xstrdup(const char *string);
__printf(1, 2) char *xasprintf(const char *format, ...);
/* map_insert(), growing the map if need be. */
void *xmap_insert(struct map *map, u64 key);

/* A growing array: `VECTOR(int) numbers = { 0 }; *vector_push(&numbers) = 7;`. */
#define VECTOR(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}
DEFINE_FREE(vector, void *, free(_T)) /* a vector starts with the pointer to its items */

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `needed` items in all. */
#define vector_reserve(vector, needed)                                                       \
	((void)((needed) > (vector)->capacity &&                                             \
		((vector)->items = vector_grow((vector)->items, &(vector)->capacity, needed, \
					       sizeof(*(vector)->items)))))
/* A new last item, not initialised. */
#define vector_push(vector) \
	(vector_reserve(vector, (vector)->count + 1), &(vector)->items[(vector)->count++])

#endif
