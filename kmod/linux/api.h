/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What alloclab.ko exports, so that another module can allocate from an arena.
 *
 * Every call is for task context, and may sleep. Any number of tasks may share an arena.
 * `why` is a buffer of ALLOCLAB_MESSAGE_MAX bytes, which holds the cause after a failure.
 */
#ifndef ALLOCLAB_API_H
#define ALLOCLAB_API_H

#include "core/layer/fast.h"

/* A new arena for the caller alone. `flags` is 0 or ALLOCLAB_LEDGER. An ERR_PTR on failure. */
struct arena *alloclab_create(const char *spec, u64 size, u32 flags, char *why);
/* A named arena, likewise. Blocks taken from it stay until they are freed. */
struct arena *alloclab_open(const char *name, char *why);
/* Ends either. A created arena goes, with all its blocks. */
void alloclab_put(struct arena *arena);

/*
 * Like kmalloc(), krealloc() and kfree(). The last returns an enum alloclab_status. They are inline
 * because a hit in a per-CPU cache costs little more than a call would.
 */
static __always_inline void *alloclab_alloc(struct arena *arena, size_t size)
{
	return fast_alloc(arena, size);
}

static __always_inline void *alloclab_realloc(struct arena *arena, void *block, size_t size)
{
	return fast_realloc(arena, block, size);
}

static __always_inline int alloclab_free(struct arena *arena, void *block)
{
	return fast_free(arena, block);
}

/* A batch, as the ioctl runs it: for alignment, or for a collector. Returns how many ran. */
int alloclab_run(struct arena *arena, const struct alloclab_request *requests,
		 struct alloclab_result *results, u32 count);
/* The address of offset 0. */
void *alloclab_memory(struct arena *arena);

void alloclab_stats(struct arena *arena, struct alloclab_stats *stats);
/* Returns 0 if every invariant holds; if one does not, 1, and `why` names it. */
int alloclab_check(struct arena *arena, char *why);

#endif
