// SPDX-License-Identifier: GPL-2.0
/* The ways into serve.h, and the parts of it that are too rare to inline. */
#include "core/serve.h"

/* ---- Refusals ---- */

/* Could a block have started at `offset`, in what is now free space? */
bool was_freed(struct arena *arena, u64 offset)
{
	u32 kind;

	if (offset >= arena->size || offset % arena->spec.value[SPEC_ALIGN])
		return false;
	kind = heap_extent(arena->heap, offset).kind;
	return kind == ALLOCLAB_EXTENT_FREE || kind == ALLOCLAB_EXTENT_CACHED ||
	       kind == ALLOCLAB_EXTENT_QUARANTINE || kind == ALLOCLAB_EXTENT_DEAD;
}

enum alloclab_status bad_free(struct arena *arena, u64 offset, bool stale)
{
	return stale || was_freed(arena, offset) ? ALLOCLAB_DOUBLE_FREE : ALLOCLAB_INVALID_FREE;
}

void note_refusal(struct arena *arena, struct alloclab_request request, enum alloclab_status status)
{
	struct heap *heap = arena->heap;

	if (status == ALLOCLAB_NO_MEMORY) {
		arena->books.stats.failed++;
		books_event(&arena->books, FAIL, .requested = request.size,
			    .size = request.size > arena->size ?
					    request.size :
					    heap_needs(heap, max_t(u64, request.size, 1)));
		return;
	}
	if (heap->ops->misuse && status != ALLOCLAB_INVALID_ARGUMENT && status != ALLOCLAB_CORRUPT)
		heap->ops->misuse(heap, &request, status);
	arena->books.stats.rejected++;
	books_event(&arena->books, REJECT, .offset = request.block, .detail = status);
}

/* ---- Any request ---- */

static void serve_collected(struct arena *arena, const struct client *client,
			    const struct alloclab_request *request, struct alloclab_result *result)
{
	*result = (struct alloclab_result){ .offset = ALLOCLAB_NONE };
	lock_at_length(&arena->books.lock);
	arena->books.origin = (struct alloclab_origin){ client->pid, request->site };
	if (request->op > ALLOCLAB_REALLOC) {
		arena->heap->ops->request(arena->heap, request, result);
	} else {
		result->status = ALLOCLAB_INVALID_ARGUMENT;
		result->cause = ALLOCLAB_NEEDS_MANUAL;
		note_refusal(arena, *request, result->status);
	}
	unlock_at_length(&arena->books.lock);
}

noinline void arena_request(struct arena *arena, const struct client *client,
			    const struct alloclab_request *request, struct alloclab_result *result)
{
	struct job job;

	if (arena_is_collected(arena)) {
		serve_collected(arena, client, request, result);
		return;
	}
	job.arena = arena;
	job.ops = arena->heap->ops;
	job.request = *request;
	job.client = arena->plain ? NULL : client;
	job.direct = false;
	result->status = serve(&job);
	result->offset = job.result.offset;
	result->size = job.result.size;
	result->searched = job.result.searched;
}

/* ---- The calls that deal in pointers ---- */

static enum alloclab_status serve_in_full(struct arena *arena, u8 op, u64 *offset, u64 size)
{
	struct alloclab_request request = { .op = op, .block = *offset, .size = size };
	struct alloclab_result result;

	arena_request(arena, &(struct client){ .pid = env_pid() }, &request, &result);
	*offset = result.offset;
	return result.status;
}

DEFINE_POINTER_CALLS(full_calls, serve_in_full);
DEFINE_POINTER_CALLS(plain_calls, serve_plainly, arena->heap->ops, false);

struct pointer_calls arena_choose_calls(const struct arena *arena)
{
	const struct allocator *ops = arena->heap->ops;
	const struct pointer_calls *direct = ops->direct ? ops->direct(&arena->spec) : NULL;

	if (!arena->plain)
		return full_calls;
	/* A direct call takes the lock exactly where one must always be taken. */
	if (direct && !arena->books.log &&
	    env_shared(arena->books.lock.shared) == env_shared(false))
		return *direct;
	return plain_calls;
}

static __always_inline const struct pointer_calls *calls_now(const struct arena *arena)
{
	return env_watched(NULL) ? &full_calls : &arena->calls;
}

void *arena_alloc(struct arena *arena, u64 size)
{
	return calls_now(arena)->alloc(arena, size);
}

void *arena_realloc(struct arena *arena, void *block, u64 size)
{
	return calls_now(arena)->realloc(arena, block, size);
}

enum alloclab_status arena_free(struct arena *arena, void *block)
{
	return calls_now(arena)->free(arena, block);
}
