// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in front of the functions that only some allocators have.
 *
 * None is exported, since programs look for such names to learn which allocator they have. Those
 * that the program starts with are rebound instead. The C++ library's own `new` and `delete` are
 * left alone: they call malloc() and free().
 */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "input/record/preload/calls.h"
#include "input/record/preload/start.h"
#include "input/record/preload/symbols.h"
#include "input/record/spool.h"

/* Each takes at most four integers or pointers, in registers. So one signature serves for all. */
typedef void *function(size_t a, size_t b, size_t c, size_t d);

struct hook {
	const char *name;
	function *stand_in;
	function *real;
	const struct link_map *object;
};

/* The linker gathers these into an array. */
extern struct hook *const __start_alloclab_hooks[] __attribute__((visibility("hidden")));
extern struct hook *const __stop_alloclab_hooks[] __attribute__((visibility("hidden")));

#define for_each_hook(hook)                                                                   \
	for (struct hook *const *hook = __start_alloclab_hooks; hook < __stop_alloclab_hooks; \
	     hook++)

#define HOOK(name, result)                                                                        \
	static function stand_in_##name;                                                          \
	static struct hook hook_##name = { #name, stand_in_##name };                              \
	static struct hook *const entry_##name __attribute__((used, section("alloclab_hooks"))) = \
		&hook_##name;                                                                     \
	static void *stand_in_##name(size_t a, size_t b, size_t c, size_t d)                      \
	{                                                                                         \
		return result;                                                                    \
	}

#define REAL(name) hook_##name.real(a, b, c, d)

#define ALLOCATES(name, size, align) HOOK(name, ALLOCATE(REAL(name), size, align))
#define RESIZES(name, size, align)   HOOK(name, RESIZE(REAL(name), (void *)a, size, align))
#define FREES(name)		     HOOK(name, (RELEASE(REAL(name), (void *)a), NULL))
#define NEWS(name, size, align)	     HOOK(name, NEW(REAL(name), size, align))
/* Like posix_memalign(), which returns an int. */
#define STORES(name)                                                                         \
	HOOK(name, ({                                                                        \
		     void *error;                                                            \
                                                                                             \
		     ALLOCATE((int)(size_t)(error = REAL(name)) ? NULL : *(void **)a, c, b); \
		     error;                                                                  \
	     }))

/* clang-format off */

/* C++, for an object and for an array: plain, nothrow, aligned, and both. A delete may be sized. */
#define OPERATORS(new, delete)					\
	NEWS(new##m, a, 0)					\
	NEWS(new##mRKSt9nothrow_t, a, 0)			\
	NEWS(new##mSt11align_val_t, a, b)			\
	NEWS(new##mSt11align_val_tRKSt9nothrow_t, a, b)		\
	FREES(delete##Pv)					\
	FREES(delete##PvRKSt9nothrow_t)				\
	FREES(delete##PvSt11align_val_t)			\
	FREES(delete##PvSt11align_val_tRKSt9nothrow_t)		\
	FREES(delete##Pvm)					\
	FREES(delete##PvmSt11align_val_t)
OPERATORS(_Znw, _Zdl)
OPERATORS(_Zna, _Zda)

/* C23 */
FREES(free_sized)
FREES(free_aligned_sized)

/* jemalloc. The low six bits of its flags are the logarithm of an alignment. */
ALLOCATES(mallocx, a, 1UL << (b & 63))
RESIZES(rallocx, b, 1UL << (c & 63))
FREES(dallocx)
FREES(sdallocx)
/* This never moves the block, and returns the size that it has afterwards. */
HOOK(xallocx, ({
	size_t size;

	RESIZE((size = (size_t)REAL(xallocx)) >= b ? (void *)a : NULL, (void *)a,
	       size >= b && size - b > c ? b + c : size, 0);
	(void *)size;
}))

/* tcmalloc */
ALLOCATES(tc_malloc, a, 0)
ALLOCATES(tc_malloc_skip_new_handler, a, 0)
ALLOCATES(tc_calloc, a * b, 0)
ALLOCATES(tc_memalign, b, a)
ALLOCATES(tc_valloc, a, getpagesize())
ALLOCATES(tc_pvalloc, a, getpagesize())
STORES(tc_posix_memalign)
RESIZES(tc_realloc, b, 0)
FREES(tc_free)
FREES(tc_cfree)
FREES(tc_free_sized)
#define TC_OPERATORS(new, delete)		\
	NEWS(new, a, 0)				\
	NEWS(new##_nothrow, a, 0)		\
	NEWS(new##_aligned, a, b)		\
	NEWS(new##_aligned_nothrow, a, b)	\
	FREES(delete)				\
	FREES(delete##_nothrow)			\
	FREES(delete##_aligned)			\
	FREES(delete##_aligned_nothrow)		\
	FREES(delete##_sized)			\
	FREES(delete##_sized_aligned)
TC_OPERATORS(tc_new, tc_delete)
TC_OPERATORS(tc_newarray, tc_deletearray)

/* mimalloc */
ALLOCATES(mi_malloc, a, 0)
ALLOCATES(mi_malloc_small, a, 0)
ALLOCATES(mi_zalloc, a, 0)
ALLOCATES(mi_zalloc_small, a, 0)
ALLOCATES(mi_calloc, a * b, 0)
ALLOCATES(mi_mallocn, a * b, 0)
ALLOCATES(mi_malloc_aligned, a, b)
ALLOCATES(mi_zalloc_aligned, a, b)
ALLOCATES(mi_calloc_aligned, a * b, c)
ALLOCATES(mi_memalign, b, a)
ALLOCATES(mi_aligned_alloc, b, a)
ALLOCATES(mi_valloc, a, getpagesize())
ALLOCATES(mi_pvalloc, a, getpagesize())
ALLOCATES(mi_strdup, a ? strlen((char *)a) + 1 : 0, 0)
ALLOCATES(mi_strndup, a ? strnlen((char *)a, b) + 1 : 0, 0)
STORES(mi_posix_memalign)
RESIZES(mi_realloc, b, 0)
RESIZES(mi_rezalloc, b, 0)
RESIZES(mi_reallocn, b * c, 0)
RESIZES(mi_recalloc, b * c, 0)
RESIZES(mi_reallocarray, b * c, 0)
RESIZES(mi_realloc_aligned, b, c)
RESIZES(mi_rezalloc_aligned, b, c)
RESIZES(mi_recalloc_aligned, b * c, d)
FREES(mi_free)
FREES(mi_cfree)
FREES(mi_free_size)
FREES(mi_free_aligned)
FREES(mi_free_size_aligned)
NEWS(mi_new, a, 0)
NEWS(mi_new_n, a * b, 0)
NEWS(mi_new_nothrow, a, 0)
NEWS(mi_new_aligned, a, b)
NEWS(mi_new_aligned_nothrow, a, b)
/* A heap frees all its blocks in one call, which a trace cannot say. */
HOOK(mi_heap_new, (log_gap(GAP_HEAPS), REAL(mi_heap_new)))

/* clang-format on */

static void *stand_in_for(const char *name, void *address)
{
	for_each_hook(hook)
		if (address && (*hook)->real == address && !strcmp((*hook)->name, name))
			return (*hook)->stand_in;
	return address;
}

bool is_allocator(const void *code)
{
	struct dl_find_object found;

	if (_dl_find_object((void *)code, &found))
		return false;
	for_each_hook(hook)
		if ((*hook)->object == found.dlfo_link_map)
			return true;
	return false;
}

/* How many objects the program started with. The loader appends later ones to its list. */
static size_t early_objects;

bool hooks_missed(void)
{
	size_t seen = 0;

	for (const struct link_map *object = object_of_program(); object; object = object->l_next) {
		if (seen++ < early_objects || !symbol_in(object, "malloc").address)
			continue;
		for_each_hook(hook)
			if (symbol_in(object, (*hook)->name).address)
				return true;
	}
	return false;
}

bool hooks_install(void)
{
	bool any = false, done = true;

	for (const struct link_map *object = object_of_program(); object; object = object->l_next)
		early_objects++;
	for_each_hook(hook) {
		struct symbol real = symbol_from(object_of_program(), (*hook)->name);

		if (!real.address || real.object == object_of_program() ||
		    !symbol_in(real.object, "malloc").address)
			continue;
		(*hook)->real = real.address;
		(*hook)->object = real.object;
		done &= symbol_redirect(real, (*hook)->stand_in);
		any = true;
	}
	return !any || (symbols_rebind(stand_in_for) && done);
}
