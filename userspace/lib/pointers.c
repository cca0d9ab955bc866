// SPDX-License-Identifier: GPL-2.0
/*
 * The calls that deal in pointers, as malloc does. Each tries the cache of an unshared host arena
 * first. All else is a jump away, so that a hit saves no registers and makes no call.
 */
#include "core/layer/percpu.h"
#include "lib/home.h"

void *alloclab_alloc(struct alloclab *lab, size_t size)
{
	u64 tag, offset;

	if (percpu_tag(lab->solo, size, &tag) &&
	    percpu_pop(lab->solo, lab->solo_cache, tag, &offset))
		return lab->memory + offset;
	return lab->calls.alloc(&lab->arena, size);
}

int alloclab_free(struct alloclab *lab, void *block)
{
	u64 offset = (unsigned long)block - (unsigned long)lab->memory, granule, tag;

	if (percpu_granule(lab->solo, offset, &granule) &&
	    percpu_push(lab->solo, lab->solo_cache, granule, &tag, false))
		return ALLOCLAB_OK;
	return lab->calls.free(&lab->arena, block);
}

void *alloclab_realloc(struct alloclab *lab, void *block, size_t size)
{
	u64 offset = (unsigned long)block - (unsigned long)lab->memory;

	if (percpu_swap(lab->solo, lab->solo_cache, lab->memory, &offset, size, false))
		return lab->memory + offset;
	return lab->calls.realloc(&lab->arena, block, size);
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

static void *batch_realloc(struct arena *arena, void *block, u64 size)
{
	struct alloclab *lab = container_of(arena, struct alloclab, arena);
	struct alloclab_result result = ask(lab, ALLOCLAB_REALLOC, block, size);

	return reallocated(lab->memory, block, result.status, result.offset);
}

static void *batch_alloc(struct arena *arena, u64 size)
{
	return batch_realloc(arena, NULL, size);
}

static int batch_free(struct arena *arena, void *block)
{
	return (int)ask(container_of(arena, struct alloclab, arena), ALLOCLAB_FREE, block, 0)
		.status;
}

const struct pointer_calls batch_calls = { batch_alloc, batch_realloc, batch_free };
