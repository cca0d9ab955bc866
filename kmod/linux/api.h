/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What alloclab.ko exports, so that another module can allocate from an arena.
 *
 * Any number of tasks may share an arena. Every call is for task context, and may sleep. Each `why`
 * is a buffer of ALLOCLAB_MESSAGE_MAX bytes.
 */
#ifndef ALLOCLAB_API_H
#define ALLOCLAB_API_H

#include "core/layer/fast.h"

/**
 * alloclab_create() - make an arena for the caller alone
 * @spec: its allocator and options, such as "slab:percpu=on"
 * @size: in bytes, all reserved at once
 * @flags: 0 or ALLOCLAB_LEDGER
 * @why: receives the cause of an error
 *
 * Return: the arena, or an ERR_PTR().
 */
struct arena *alloclab_create(const char *spec, u64 size, u32 flags, char *why);

/**
 * alloclab_open() - use a named arena, whose blocks stay until they are freed
 * @name: as given to the module's `arena` parameter
 * @why: receives the cause of an error
 *
 * Return: the arena, or an ERR_PTR().
 */
struct arena *alloclab_open(const char *name, char *why);

/**
 * alloclab_put() - stop using an arena
 * @arena: from alloclab_open(); or from alloclab_create(), and then it goes with all its blocks
 */
void alloclab_put(struct arena *arena);

/**
 * alloclab_alloc() - allocate a block, like kmalloc()
 * @arena: a manual arena
 * @size: in bytes; 0 gets a block too
 *
 * This and the next two are inline, as a hit in a per-CPU cache costs little more than a call.
 *
 * Context: Task context. It may sleep.
 * Return: the block, or NULL.
 */
static __always_inline void *alloclab_alloc(struct arena *arena, size_t size)
{
	return fast_alloc(arena, size);
}

/**
 * alloclab_realloc() - change a block's size, like krealloc()
 * @arena: the arena that it came from
 * @block: the block, or NULL to allocate one
 * @size: its new size
 *
 * Context: Task context. It may sleep.
 * Return: the block, which may have moved; or NULL, and then it is as it was.
 */
static __always_inline void *alloclab_realloc(struct arena *arena, void *block, size_t size)
{
	return fast_realloc(arena, block, size);
}

/**
 * alloclab_free() - free a block, like kfree()
 * @arena: the arena that it came from
 * @block: the block, or NULL
 *
 * Context: Task context. It may sleep.
 * Return: an enum alloclab_status. A bad free is refused, and changes nothing.
 */
static __always_inline int alloclab_free(struct arena *arena, void *block)
{
	return fast_free(arena, block);
}

/**
 * alloclab_run() - serve a batch as the ioctl does, for alignments or for a collector
 * @arena: the arena
 * @requests: the batch
 * @results: receives one for each request
 * @count: at most ALLOCLAB_MAX_BATCH
 *
 * Return: how many were served, or -E2BIG or -EINVAL.
 */
int alloclab_run(struct arena *arena, const struct alloclab_request *requests,
		 struct alloclab_result *results, u32 count);

/**
 * alloclab_memory() - find an arena's bytes
 * @arena: the arena
 *
 * Return: the address of offset 0.
 */
void *alloclab_memory(struct arena *arena);

/**
 * alloclab_stats() - read an arena's statistics
 * @arena: the arena
 * @stats: receives them
 */
void alloclab_stats(struct arena *arena, struct alloclab_stats *stats);

/**
 * alloclab_check() - test every invariant of an arena
 * @arena: the arena
 * @why: receives the first that is broken
 *
 * Return: 0 if all hold, else 1.
 */
int alloclab_check(struct arena *arena, char *why);

#endif
