// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in front of the program's own allocator, and logs each call.
 *
 * The log's lock is held across the real call. Otherwise one thread could be given an address, and
 * log that, before another had logged freeing it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "record/preload/log.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

#define CALLER __builtin_return_address(0)

/* The definition that this library hides. glibc's dlsym() allocates only when it fails. */
#define REAL(function)                                                    \
	({                                                                \
		static typeof(&function) real;                            \
		if (!real)                                                \
			real = (typeof(real))dlsym(RTLD_NEXT, #function); \
		real;                                                     \
	})

#define ALLOCATE(size, function, ...)                       \
	({                                                  \
		typeof(&function) next = REAL(function);    \
		bool logged = log_enter();                  \
		void *made = next(__VA_ARGS__);             \
                                                            \
		if (logged) {                               \
			log_write(CALLER, '+', made, size); \
			log_leave();                        \
		}                                           \
		made;                                       \
	})

void *malloc(size_t size)
{
	return ALLOCATE(size, malloc, size);
}

void *calloc(size_t count, size_t size)
{
	return ALLOCATE(count * size, calloc, count, size);
}

void *memalign(size_t align, size_t size)
{
	return ALLOCATE(size, memalign, align, size);
}

void *aligned_alloc(size_t align, size_t size)
{
	return ALLOCATE(size, aligned_alloc, align, size);
}

void *valloc(size_t size)
{
	return ALLOCATE(size, valloc, size);
}

void *pvalloc(size_t size)
{
	return ALLOCATE(size, pvalloc, size);
}

int posix_memalign(void **block, size_t align, size_t size)
{
	typeof(&posix_memalign) next = REAL(posix_memalign);
	bool logged = log_enter();
	int error = next(block, align, size);

	if (logged) {
		log_write(CALLER, '+', error ? NULL : *block, size);
		log_leave();
	}
	return error;
}

/* Logged first: free() may abort, and the program's handler for that may allocate. */
void free(void *block)
{
	if (block && log_enter()) {
		log_write(CALLER, '-', block, 0);
		log_leave();
	}
	REAL(free)(block);
}

static void *resize(const void *caller, void *block, size_t size)
{
	typeof(&realloc) next = REAL(realloc);
	bool logged = log_enter();
	void *moved = next(block, size);

	if (!logged)
		return moved;
	if (!block) {
		log_write(caller, '+', moved, size);
	} else if (!moved) {
		log_write(caller, size ? '!' : '-', block, size);
	} else {
		log_write(caller, '<', block, 0);
		log_write(caller, '>', moved, size);
	}
	log_leave();
	return moved;
}

void *realloc(void *block, size_t size)
{
	return resize(CALLER, block, size);
}

void *reallocarray(void *block, size_t count, size_t size)
{
	size_t bytes;

	if (!__builtin_mul_overflow(count, size, &bytes))
		return resize(CALLER, block, bytes);
	errno = ENOMEM;
	return NULL;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
