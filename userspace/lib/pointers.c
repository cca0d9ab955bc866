// SPDX-License-Identifier: GPL-2.0
/*
 * The calls that deal in pointers, as malloc does. Each tries the cache of an unshared host arena
 * first. All else is out of line, so that a hit saves no registers and makes no call.
 */
#include "core/fast.h"
#include "lib/home.h"

/* One request to a kernel arena, through its mapping. */
static struct alloclab_result ask_kernel(struct alloclab *lab, u8 op, void *block, u64 size)
{
	struct alloclab_result result = { .offset = ALLOCLAB_NONE,
					  .status = ALLOCLAB_INVALID_ARGUMENT };
	struct alloclab_request request = { .op = op, .size = size };

	if (alloclab_memory(lab)) {
		request.block = offset_in(lab->memory, block);
		alloclab_run(lab, &request, &result, 1);
	}
	return result;
}

static noinline void *alloc_elsewhere(struct alloclab *lab, size_t size)
{
	if (lab->home == &host_home)
		return fast_alloc(&lab->arena, size);
	return alloclab_realloc(lab, NULL, size);
}

static noinline int free_elsewhere(struct alloclab *lab, void *block)
{
	if (lab->home == &host_home)
		return fast_free(&lab->arena, block);
	return (int)ask_kernel(lab, ALLOCLAB_FREE, block, 0).status;
}

static noinline void *realloc_elsewhere(struct alloclab *lab, void *block, size_t size)
{
	struct alloclab_result result;

	if (lab->home == &host_home)
		return fast_realloc(&lab->arena, block, size);
	result = ask_kernel(lab, ALLOCLAB_REALLOC, block, size);
	return lab->memory ? reallocated(lab->memory, block, result) : NULL;
}

void *alloclab_alloc(struct alloclab *lab, size_t size)
{
	struct percpu *layer = lab->solo;
	u8 *memory = lab->memory;
	u64 offset;

	if (layer && percpu_pop(layer, lab->solo_cache, percpu_tag(layer, size), &offset))
		return memory + offset;
	return lab->arena.plain && !lab->arena.fast ? arena_alloc(&lab->arena, size) :
						      alloc_elsewhere(lab, size);
}

int alloclab_free(struct alloclab *lab, void *block)
{
	u64 offset = (unsigned long)block - (unsigned long)lab->memory;

	if (lab->solo && percpu_push(lab->solo, lab->solo_cache, offset, false))
		return ALLOCLAB_OK;
	return lab->arena.plain && !lab->arena.fast ? (int)arena_free(&lab->arena, block) :
						      free_elsewhere(lab, block);
}

void *alloclab_realloc(struct alloclab *lab, void *block, size_t size)
{
	u64 offset = (unsigned long)block - (unsigned long)lab->memory;

	if (lab->solo && percpu_swap(lab->solo, lab->solo_cache, lab->memory, &offset, size, false))
		return lab->memory + offset;
	return realloc_elsewhere(lab, block, size);
}
