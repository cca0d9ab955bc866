/* SPDX-License-Identifier: GPL-2.0 */
/* Requests in terms of pointers, like malloc(), realloc() and free(). */
#ifndef ALLOCLAB_POINTERS_H
#define ALLOCLAB_POINTERS_H

#include "core/arena.h"

void *arena_alloc(struct arena *arena, u64 size);
void *arena_realloc(struct arena *arena, void *block, u64 size);
/* Returns an enum alloclab_status. */
int arena_free(struct arena *arena, void *block);

/* NULL is ALLOCLAB_NONE; no other pointer is, not even the one just below the arena. */
static inline u64 offset_in(const u8 *memory, const void *block)
{
	u64 offset = (unsigned long)block - (unsigned long)memory;

	return block ? min(offset, ALLOCLAB_NONE - 1) : ALLOCLAB_NONE;
}

/* What realloc returns. A guard may report a fault in a block that it moved all the same. */
static inline void *reallocated(u8 *memory, void *block, const struct alloclab_result *result)
{
	if (result->status &&
	    (result->offset == ALLOCLAB_NONE || result->offset == offset_in(memory, block)))
		return NULL;
	return memory + result->offset;
}

#endif
