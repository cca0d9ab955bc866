/* SPDX-License-Identifier: GPL-2.0 */
/* A step: a request that speaks of names, not offsets, and so suits any allocator. */
#ifndef ALLOCLAB_INPUT_STEP_H
#define ALLOCLAB_INPUT_STEP_H

#include "format/statement.h"
#include "util/memory.h"

/* As `source`, nil. As `name`: the step has none, or it gives an `offset` instead. */
#define NO_NAME 0xffffffffU

/*
 * Names are small numbers, fit to index an array. A trace or a generator reuses the name of a
 * freed block, and has only ALLOC, FREE and REALLOC of live names. Under a collector a name is
 * its root's number.
 *
 *   ALLOC, REALLOC  name, size, align       NEW          name, size, refs
 *   FREE            name                    GET          name = source.slot
 *   READ, WRITE     name, at, size          SET          name.slot = source
 *   LET             name = source           LOAD, STORE  name, at, value
 *   COLLECT, SHOW                           STEP         size
 */
struct step {
	u32 op;
	u32 name;
	u32 line; /* in the file; a generator numbers its steps */
	u32 site; /* what reports blame: the line, or a trace's caller; see source_site() */
	union {
		u64 size;
		u64 value;
		u64 offset; /* of `free @48` */
		u32 source;
	};
	union {
		u64 align;
		s64 at;
		u64 refs;
		u64 slot;
	};
};

static inline bool step_has_source(const struct step *step)
{
	return step->op == ALLOCLAB_LET || step->op == ALLOCLAB_GET || step->op == ALLOCLAB_SET;
}

typedef VECTOR(struct step) steps_t;

static inline void steps_append(steps_t *all, const struct step *steps, size_t count)
{
	vector_reserve(all, all->count + count);
	memcpy(all->items + all->count, steps, count * sizeof(*steps));
	all->count += count;
}

/* Hands out small numbers, and those that came back before any new one. Starts zeroed. */
struct name_pool {
	VECTOR(u32) unused;
	u32 count;
};

static inline u32 name_take(struct name_pool *pool)
{
	return pool->unused.count ? pool->unused.items[--pool->unused.count] : pool->count++;
}

static inline void name_give(struct name_pool *pool, u32 name)
{
	*vector_push(&pool->unused) = name;
}

#endif
