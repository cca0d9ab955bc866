// SPDX-License-Identifier: GPL-2.0
/*
 * The path of one request: take the arena's lock, ask the allocator, count, and unlock.
 *
 * This is all that allocators have in common, so that none of them has to do it: checking
 * arguments, telling one misuse from another, realloc by copying, and the counts and events.
 * Start at arena_request(), near the end. heap_alloc(), heap_free() and heap_resize() call the
 * allocator that the arena's SPEC names, such as buddy_alloc().
 *
 * A client sends a struct alloclab_request: an `op`, such as ALLOCLAB_ALLOC, and its `block`,
 * `size` and `align`. A block is known by its offset in the arena, and ALLOCLAB_NONE is like NULL.
 * The result has a status, which is 0 for success. An extent is the allocator's account of what
 * lies at an offset: where that block starts, its size, and whether it is live.
 *
 * Some arenas keep a ledger: a hash table that says, for each live block, how many bytes were asked
 * for and by whom. The stats_*() and arena_event() calls only count, and tell whoever is watching.
 * Among them, stats_leave_peak() measures the heap just before its live bytes stop rising.
 */
#include "core/pointers.h"
#include "core/stats.h"

static enum alloclab_status invalid(struct alloclab_result *result, enum alloclab_cause cause)
{
	result->cause = cause;
	return ALLOCLAB_INVALID_ARGUMENT;
}

/* ---- Telling what an offset is ---- */

/* Finds the live block that a request names, and how many of its bytes are the client's. */
static bool find_live(struct arena *arena, const struct alloclab_request *request,
		      struct block *block, u64 *usable)
{
	const struct ledger_entry *entry;
	struct alloclab_extent extent;

	if (request->flags & ALLOCLAB_STALE || request->block >= arena->size)
		return false;
	extent = heap_extent(arena->heap, request->block);
	entry = map_find(&arena->ledger, request->block);
	*block = (struct block){ extent.offset, extent.size };
	*usable = entry ? min(entry->requested, extent.size) : extent.size;
	return extent.kind == ALLOCLAB_EXTENT_LIVE && extent.offset == request->block;
}

/* The request names no live block. Could it once have? A client that knows so sets STALE. */
static bool was_freed(struct arena *arena, const struct alloclab_request *request)
{
	u32 kind;

	if (request->flags & ALLOCLAB_STALE)
		return true;
	if (request->block >= arena->size ||
	    !IS_ALIGNED(request->block, arena->spec.value[SPEC_ALIGN]))
		return false;
	kind = heap_extent(arena->heap, request->block).kind;
	return kind == ALLOCLAB_EXTENT_FREE || kind == ALLOCLAB_EXTENT_CACHED ||
	       kind == ALLOCLAB_EXTENT_QUARANTINE || kind == ALLOCLAB_EXTENT_DEAD;
}

static enum alloclab_status bad_free(struct arena *arena, const struct alloclab_request *request)
{
	return was_freed(arena, request) ? ALLOCLAB_DOUBLE_FREE : ALLOCLAB_INVALID_FREE;
}

/* ---- Asking the allocator ---- */

/* Says what is wanted of the allocator, unless it is so large that rounding could overflow. */
static enum alloclab_status check_request(struct arena *arena,
					  const struct alloclab_request *request,
					  struct alloc_request *wanted,
					  struct alloclab_result *result)
{
	wanted->size = max(request->size, 1ULL);
	wanted->align = max(request->align, arena->spec.value[SPEC_ALIGN]);
	if (request->align && !is_power_of_2(request->align))
		return invalid(result, ALLOCLAB_BAD_ALIGN);
	if (request->size > arena->size || request->align > ALLOCLAB_MAX_ARENA)
		return ALLOCLAB_NO_MEMORY;
	return ALLOCLAB_OK;
}

static enum alloclab_status take_block(struct arena *arena, const struct alloc_request *wanted,
				       struct block *block, struct alloclab_result *result)
{
	enum alloclab_status status = heap_alloc(arena->heap, wanted, block);

	if (status != ALLOCLAB_INVALID_ARGUMENT)
		return status;
	if (wanted->align > arena->spec.value[SPEC_ALIGN])
		return invalid(result, ALLOCLAB_BAD_ALIGN);
	return invalid(result, ALLOCLAB_BAD_SIZE);
}

/* Copies `bytes` of the old block to the new one, and frees it. Says whether it was freed. */
static bool move_block(struct arena *arena, struct block from, struct block to, u64 bytes,
		       enum alloclab_status *status)
{
	u64 freed = 0;

	heap_copy(arena->heap, to.offset, from.offset, bytes);
	arena->stats.words_copied += DIV_ROUND_UP(bytes, 8);
	*status = heap_free(arena->heap, from.offset, &freed);
	if (freed)
		return true;
	/* The heap is damaged, or another CPU freed the old block first. */
	heap_free(arena->heap, to.offset, &freed);
	if (*status == ALLOCLAB_INVALID_FREE)
		*status = ALLOCLAB_DOUBLE_FREE;
	return false;
}

/* ---- The requests ---- */

static enum alloclab_status serve_alloc(struct arena *arena, const struct alloclab_request *request,
					struct alloclab_result *result)
{
	struct alloc_request wanted;
	enum alloclab_status status;
	struct block block;

	result->offset = ALLOCLAB_NONE;
	status = check_request(arena, request, &wanted, result);
	if (status)
		return status;
	if (arena_has_ledger(arena)) {
		if (map_is_full(&arena->ledger)) /* and had no memory to grow */
			return ALLOCLAB_NO_MEMORY;
		if (!request->size)
			stats_leave_peak(arena);
	}
	status = take_block(arena, &wanted, &block, result);
	if (status)
		return status;

	stats_add_block(arena, block, request->size);
	arena->stats.allocs++;
	arena_event(arena, ALLOC, .offset = block.offset, .size = block.size,
		    .requested = request->size);
	result->offset = block.offset;
	result->size = block.size;
	return ALLOCLAB_OK;
}

/* A guard may free the block and still report a fault, so the size says whether it is gone. */
static enum alloclab_status serve_free(struct arena *arena, const struct alloclab_request *request,
				       struct alloclab_result *result)
{
	enum alloclab_status status = ALLOCLAB_INVALID_FREE;
	u64 offset = request->block, size = 0;

	stats_leave_peak(arena);
	if (offset == ALLOCLAB_NONE) /* like free(NULL) */
		return ALLOCLAB_OK;
	if (offset < arena->size && !(request->flags & ALLOCLAB_STALE))
		status = heap_free(arena->heap, offset, &size);
	if (!size)
		return status == ALLOCLAB_INVALID_FREE ? bad_free(arena, request) : status;

	stats_remove_block(arena, (struct block){ offset, size });
	arena->stats.frees++;
	arena_event(arena, FREE, .offset = offset, .size = size);
	result->size = size;
	return status;
}

/* The allocator may be able to resize the block where it is. If not, it moves. */
static enum alloclab_status serve_realloc(struct arena *arena,
					  const struct alloclab_request *request,
					  struct alloclab_result *result)
{
	struct alloc_request wanted;
	enum alloclab_status status;
	struct block old, block;
	u64 usable;

	if (!find_live(arena, request, &old, &usable))
		return bad_free(arena, request);
	status = check_request(arena, request, &wanted, result);
	if (status)
		return status;
	if (request->size <= usable)
		stats_leave_peak(arena);

	block = old;
	if (!IS_ALIGNED(old.offset, wanted.align) ||
	    !heap_resize(arena->heap, &block, wanted.size)) {
		status = take_block(arena, &wanted, &block, result);
		if (status || !move_block(arena, old, block, min(usable, request->size), &status))
			return status;
	}

	stats_remove_block(arena, old);
	stats_add_block(arena, block, request->size);
	arena->stats.reallocs++;
	arena_event(arena, REALLOC, .offset = block.offset, .size = block.size,
		    .requested = request->size, .other = old.offset);
	result->offset = block.offset;
	result->size = block.size;
	return status;
}

/* A script's `read` or `write` of request->size bytes, from byte request->at of a block. */
static enum alloclab_status serve_access(struct arena *arena,
					 const struct alloclab_request *request,
					 struct alloclab_result *result)
{
	struct block block;
	u64 usable;

	if (!find_live(arena, request, &block, &usable)) {
		if (request->block != ALLOCLAB_NONE && was_freed(arena, request))
			return ALLOCLAB_USE_AFTER_FREE;
		return invalid(result, ALLOCLAB_NOT_A_BLOCK);
	}
	if (request->at < 0 || request->size > usable || (u64)request->at > usable - request->size)
		return ALLOCLAB_OVERFLOW;
	if (request->op == ALLOCLAB_WRITE)
		heap_fill(arena->heap, block.offset + request->at, request->fill, request->size);
	result->size = block.size;
	return ALLOCLAB_OK;
}

static enum alloclab_status serve(struct arena *arena, const struct alloclab_request *request,
				  struct alloclab_result *result)
{
	u8 op = request->op;

	lock_assert_held(&arena->lock);
	result->offset = request->block;
	result->size = 0;
	if (op == ALLOCLAB_FREE)
		return serve_free(arena, request, result);
	/* As in C, a realloc of no block is an alloc. */
	if (op == ALLOCLAB_ALLOC || (op == ALLOCLAB_REALLOC && request->block == ALLOCLAB_NONE))
		return serve_alloc(arena, request, result);
	if (op == ALLOCLAB_REALLOC)
		return serve_realloc(arena, request, result);
	if (op == ALLOCLAB_READ || op == ALLOCLAB_WRITE)
		return serve_access(arena, request, result);
	return invalid(result, ALLOCLAB_NEEDS_COLLECTOR);
}

/* ---- Around each request ---- */

/* Counts a request that did not succeed. A guard also hears of each misuse, to report it. */
static noinline void refuse(struct arena *arena, struct alloclab_request request,
			    enum alloclab_status status)
{
	struct heap *heap = arena->heap;
	u64 size = max(request.size, 1ULL);

	if (status == ALLOCLAB_NO_MEMORY)
		size = size > arena->size ? size : heap_needs(heap, size);
	else if (heap->ops->misuse && status != ALLOCLAB_INVALID_ARGUMENT &&
		 status != ALLOCLAB_CORRUPT)
		heap->ops->misuse(heap, &request, status);
	count_refusal(arena, status, request.block, request.size, size);
}

/* Any request may start a collection, so the lock is held in the way that lets its holder sleep. */
static noinline struct alloclab_result
serve_collected(struct arena *arena, const struct client *client, struct alloclab_request request)
{
	struct alloclab_result result = { .offset = ALLOCLAB_NONE };

	lock_at_length(&arena->lock);
	arena->origin = origin_of(client, request.site);
	if (request.op > ALLOCLAB_REALLOC) {
		arena->heap->ops->request(arena->heap, &request, &result);
	} else {
		result.status = invalid(&result, ALLOCLAB_NEEDS_MANUAL);
		refuse(arena, request, result.status);
	}
	unlock_at_length(&arena->lock);
	return result;
}

/**
 * arena_request() - serve one request
 * @arena: the arena
 * @client: who is asking, or NULL for the calling task
 * @request: what to do; ALLOCLAB_EARLIER is already resolved
 * @result: receives its status, its block, and how many blocks were searched
 *
 * Context: Takes the arena's lock. That is a spinlock, but a long request gives it up and sleeps.
 */
void arena_request(struct arena *arena, const struct client *client,
		   const struct alloclab_request *request, struct alloclab_result *result)
{
	bool drained = false;
	u64 searched;

	might_sleep();
	if (arena_is_collected(arena)) {
		*result = serve_collected(arena, client, *request);
		return;
	}
retry:
	lock_briefly(&arena->lock); /* a spinlock */
	if (arena_has_ledger(arena))
		ledger_prepare(arena, client, request->site);
	searched = arena->stats.searched;
	result->status = serve(arena, request, result);

	/* With percpu=on, the memory may be in other CPUs' caches. Have them give it back. */
	if (result->status == ALLOCLAB_NO_MEMORY && arena->spec.value[SPEC_PERCPU] && !drained) {
		unlock_briefly(&arena->lock);
		arena_drain(arena, ALL_CPUS);
		drained = true;
		goto retry;
	}
	if (result->status)
		refuse(arena, *request, result->status);
	result->searched = min_t(u64, arena->stats.searched - searched, U32_MAX);
	unlock_briefly(&arena->lock);
}

/*
 * ---- The same with pointers, like malloc(), realloc() and free() ----
 *
 * Each makes just one kind of request. __flatten has the compiler copy the code above into it, all
 * but the two rare functions marked noinline, and so leave out what that kind does not need.
 */

__flatten void *arena_alloc(struct arena *arena, u64 size)
{
	struct alloclab_request request = { ALLOCLAB_ALLOC, .block = ALLOCLAB_NONE, .size = size };
	struct alloclab_result result;

	arena_request(arena, NULL, &request, &result);
	return result.status ? NULL : arena->memory + result.offset;
}

__flatten void *arena_realloc(struct arena *arena, void *block, u64 size)
{
	u64 offset = offset_in(arena->memory, block);
	struct alloclab_request request = { ALLOCLAB_REALLOC, .block = offset, .size = size };
	struct alloclab_result result;

	arena_request(arena, NULL, &request, &result);
	return reallocated(arena->memory, block, &result);
}

__flatten int arena_free(struct arena *arena, void *block)
{
	u64 offset = offset_in(arena->memory, block);
	struct alloclab_request request = { ALLOCLAB_FREE, .block = offset };
	struct alloclab_result result;

	arena_request(arena, NULL, &request, &result);
	return result.status;
}
