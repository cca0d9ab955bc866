// SPDX-License-Identifier: GPL-2.0
/* Our exported API and the kernel's own allocators, each fitted to the timed loops. */
#include <linux/genalloc.h>
#include <linux/gfp.h>
#include <linux/slab.h>

#include "bench/entries.h"
#include "linux/api.h"

#define FLAGS	    (GFP_KERNEL | __GFP_NOWARN)
#define OBJECT_SIZE 64 /* of the one kmem_cache */

/* Inlines the loops around NAME_get(), NAME_put() and `resize`. */
#define DEFINE_RUN(name, resize)                                                             \
	static u64 name##_run(struct loop *loop, void *context, u32 side, u64 rounds)        \
	{                                                                                    \
		return loop_run(loop, (struct loop_calls){ name##_get, name##_put, resize }, \
				context, side, rounds);                                      \
	}

/* ---- Ours ---- */

static int ours_open(void **context, struct bench_choice *choice)
{
	*context = alloclab_create(choice->allocator, choice->arena_size, 0, choice->message);
	return PTR_ERR_OR_ZERO(*context);
}

static void ours_close(void *context)
{
	alloclab_put(context);
}

static __always_inline void *ours_get(void *context, u32 size)
{
	return alloclab_alloc(context, size);
}

static __always_inline void ours_put(void *context, void *block, u32 size)
{
	alloclab_free(context, block);
}

static __always_inline void *ours_resize(void *context, void *block, u32 size)
{
	return alloclab_realloc(context, block, size);
}

DEFINE_RUN(ours, ours_resize)

/* ---- kmalloc ---- */

static __always_inline void *kmalloc_get(void *context, u32 size)
{
	return kmalloc(size, FLAGS);
}

static __always_inline void kmalloc_put(void *context, void *block, u32 size)
{
	kfree(block);
}

static __always_inline void *kmalloc_resize(void *context, void *block, u32 size)
{
	return krealloc(block, size, FLAGS);
}

DEFINE_RUN(kmalloc, kmalloc_resize)

/* ---- kmem_cache_alloc ---- */

static int cache_open(void **context, struct bench_choice *choice)
{
	*context = kmem_cache_create(BENCH_DEVICE_NAME, OBJECT_SIZE, 0, 0, NULL);
	return *context ? 0 : -ENOMEM;
}

static void cache_close(void *context)
{
	kmem_cache_destroy(context);
}

static __always_inline void *cache_get(void *context, u32 size)
{
	return kmem_cache_alloc(context, FLAGS);
}

static __always_inline void cache_put(void *context, void *block, u32 size)
{
	if (likely(block))
		kmem_cache_free(context, block);
}

DEFINE_RUN(cache, NULL)

/* ---- alloc_pages: a block is its struct page, with no cost for finding its address ---- */

static __always_inline void *pages_get(void *context, u32 size)
{
	return alloc_pages(FLAGS, get_order(size));
}

static __always_inline void pages_put(void *context, void *block, u32 size)
{
	if (likely(block))
		__free_pages(block, get_order(size));
}

DEFINE_RUN(pages, NULL)

/* ---- gen_pool, in pages. It only deals in numbers, so it needs no memory behind them. ---- */

static int pool_open(void **context, struct bench_choice *choice)
{
	*context = gen_pool_create(PAGE_SHIFT, NUMA_NO_NODE);
	if (!*context)
		return -ENOMEM;
	if (!gen_pool_add(*context, 1UL << 30, choice->arena_size, NUMA_NO_NODE))
		return 0;
	gen_pool_destroy(*context);
	return -ENOMEM;
}

static void pool_close(void *context)
{
	gen_pool_destroy(context);
}

static __always_inline void *pool_get(void *context, u32 size)
{
	return (void *)gen_pool_alloc(context, size);
}

static __always_inline void pool_put(void *context, void *block, u32 size)
{
	if (likely(block))
		gen_pool_free(context, (unsigned long)block, size);
}

DEFINE_RUN(pool, NULL)

const struct bench_entry *bench_entry_named(const char *name)
{
	static const struct bench_entry entries[] = {
		{ "kmalloc", .run = kmalloc_run },
		{ "kmem_cache", cache_open, cache_close, cache_run },
		{ "alloc_pages", .run = pages_run },
		{ "gen_pool", pool_open, pool_close, pool_run },
		{ NULL, ours_open, ours_close, ours_run },
	};
	const struct bench_entry *entry = entries;

	while (entry->name && strcmp(entry->name, name) != 0)
		entry++;
	return entry;
}
