// SPDX-License-Identifier: GPL-2.0
/* Stands in front of the C library's allocation functions, or of those that replace them. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "input/record/preload/calls.h"
#include "input/record/preload/start.h"
#include "input/record/preload/symbols.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

#define FUNCTIONS(X) \
	X(malloc)    \
	X(calloc)    \
	X(realloc) X(free) X(memalign) X(aligned_alloc) X(posix_memalign) X(valloc) X(pvalloc)

FUNCTIONS(DECLARE_REAL)

void malloc_bind(void)
{
	FUNCTIONS(BIND_REAL)
}

void *malloc(size_t size)
{
	return ALLOCATE(real_malloc(size), size, 0);
}

void *calloc(size_t count, size_t size)
{
	return ALLOCATE(real_calloc(count, size), count * size, 0);
}

void *memalign(size_t align, size_t size)
{
	return ALLOCATE(real_memalign(align, size), size, align);
}

void *aligned_alloc(size_t align, size_t size)
{
	return ALLOCATE(real_aligned_alloc(align, size), size, align);
}

void *valloc(size_t size)
{
	return ALLOCATE(real_valloc(size), size, getpagesize());
}

void *pvalloc(size_t size)
{
	return ALLOCATE(real_pvalloc(size), size, getpagesize());
}

int posix_memalign(void **block, size_t align, size_t size)
{
	int error;

	ALLOCATE((error = real_posix_memalign(block, align, size)) ? NULL : *block, size, align);
	return error;
}

void free(void *block)
{
	RELEASE(real_free(block), block);
}

void *realloc(void *block, size_t size)
{
	return RESIZE(real_realloc(block, size), block, size, 0);
}

void *reallocarray(void *block, size_t count, size_t size)
{
	size_t bytes;

	if (!__builtin_mul_overflow(count, size, &bytes))
		return RESIZE(real_realloc(block, bytes), block, bytes, 0);
	errno = ENOMEM;
	return NULL;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
