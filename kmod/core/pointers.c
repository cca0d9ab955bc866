// SPDX-License-Identifier: GPL-2.0
/* Each call is one request, with its pointers turned into offsets and back. */
#include "core/pointers.h"

void *arena_alloc(struct arena *arena, u64 size)
{
	struct alloclab_request request = { ALLOCLAB_ALLOC, .block = ALLOCLAB_NONE, .size = size };
	struct alloclab_result result;

	arena_request(arena, NULL, &request, &result);
	return result.status ? NULL : arena->memory + result.offset;
}

void *arena_realloc(struct arena *arena, void *block, u64 size)
{
	struct alloclab_request request = { ALLOCLAB_REALLOC,
					    .block = offset_in(arena->memory, block),
					    .size = size };
	struct alloclab_result result;

	arena_request(arena, NULL, &request, &result);
	return reallocated(arena->memory, block, &result);
}

int arena_free(struct arena *arena, void *block)
{
	struct alloclab_request request = { ALLOCLAB_FREE,
					    .block = offset_in(arena->memory, block) };
	struct alloclab_result result;

	arena_request(arena, NULL, &request, &result);
	return result.status;
}
