// SPDX-License-Identifier: GPL-2.0
/* The calls that deal in pointers, as malloc() does. */
#include "core/layer/fast.h"
#include "lib/home.h"

/*
 * Whether the arena has just one cache, as it is not shared. A thread's own cache takes a call to
 * find, so testing this first leaves a hit with no call to make and no registers to save.
 */
static __always_inline bool has_one_cache(const struct alloclab *lab)
{
	return likely(!env_local_is_shared(&lab->arena.fast->local));
}

void *alloclab_alloc(struct alloclab *lab, size_t size)
{
	if (has_one_cache(lab))
		return fast_alloc(&lab->arena, size);
	return lab->calls.alloc(&lab->arena, size);
}

void *alloclab_realloc(struct alloclab *lab, void *block, size_t size)
{
	return lab->calls.realloc(&lab->arena, block, size);
}

int alloclab_free(struct alloclab *lab, void *block)
{
	if (has_one_cache(lab))
		return fast_free(&lab->arena, block);
	return lab->calls.free(&lab->arena, block);
}

/* ---- For a kernel arena: one request at a time, through its mapping ---- */

static struct alloclab_result ask(struct alloclab *lab, u8 op, void *block, u64 size)
{
	struct alloclab_result result = { ALLOCLAB_NONE, .status = ALLOCLAB_INVALID_ARGUMENT };
	struct alloclab_request request = { .op = op, .size = size };

	if (alloclab_memory(lab)) {
		request.block = offset_in(lab->memory, block);
		alloclab_run(lab, &request, &result, 1);
	}
	return result;
}

static void *kernel_realloc(struct arena *arena, void *block, u64 size)
{
	struct alloclab *lab = container_of(arena, struct alloclab, arena);
	struct alloclab_result result = ask(lab, ALLOCLAB_REALLOC, block, size);

	return reallocated(lab->memory, block, &result);
}

static void *kernel_alloc(struct arena *arena, u64 size)
{
	return kernel_realloc(arena, NULL, size);
}

static int kernel_free(struct arena *arena, void *block)
{
	return ask(container_of(arena, struct alloclab, arena), ALLOCLAB_FREE, block, 0).status;
}

void choose_pointer_calls(struct alloclab *lab)
{
	if (in_kernel(lab)) {
		lab->arena.fast = &percpu_off;
		lab->calls = (struct pointer_calls){ kernel_alloc, kernel_realloc, kernel_free };
	} else if (lab->arena.fast != &percpu_off) {
		lab->calls = (struct pointer_calls){ fast_alloc, fast_realloc, fast_free };
	} else {
		lab->calls = (struct pointer_calls){ arena_alloc, arena_realloc, arena_free };
	}
}
