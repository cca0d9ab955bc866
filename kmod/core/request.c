// SPDX-License-Identifier: GPL-2.0
/*
 * One request, from the lock to the result. This is all that allocators have in common: checking
 * arguments, telling one misuse from another, realloc by copying, and the counts and events.
 *
 * serve() and its parts are inlined into each entry point at the end of the file, so that the
 * compiler leaves out what a caller has no use for: the other requests, and the ledger.
 */
#include "core/layer/percpu.h"
#include "core/ledger.h"

/* A request on its way through. */
struct job {
	struct arena *arena;
	const struct client *client;
	const struct alloclab_request *request;
	struct alloclab_result *result;
	bool ledger;
};

static __always_inline enum alloclab_status invalid(const struct job *job,
						    enum alloclab_cause cause)
{
	job->result->cause = cause;
	return ALLOCLAB_INVALID_ARGUMENT;
}

/* ---- Telling what an offset is ---- */

/* Could a block have started at `offset`, in what is now free space? */
static bool was_freed(struct arena *arena, u64 offset)
{
	u32 kind;

	if (offset >= arena->size || offset % arena->spec.value[SPEC_ALIGN])
		return false;
	kind = heap_extent(arena->heap, offset).kind;
	return kind == ALLOCLAB_EXTENT_FREE || kind == ALLOCLAB_EXTENT_CACHED ||
	       kind == ALLOCLAB_EXTENT_QUARANTINE || kind == ALLOCLAB_EXTENT_DEAD;
}

static enum alloclab_status bad_free(struct arena *arena, u64 offset, bool stale)
{
	return stale || was_freed(arena, offset) ? ALLOCLAB_DOUBLE_FREE : ALLOCLAB_INVALID_FREE;
}

static __always_inline bool is_stale(const struct job *job)
{
	return job->request->flags & ALLOCLAB_STALE;
}

/* Finds the live block that a request names, and how many of its bytes are the client's. */
static __always_inline bool find_live(const struct job *job, struct block *block, u64 *usable)
{
	const struct ledger_entry *entry;
	struct alloclab_extent extent;

	block->offset = job->request->block;
	if (is_stale(job) || block->offset >= job->arena->size)
		return false;
	extent = heap_extent(job->arena->heap, block->offset);
	entry = job->ledger ? map_find(&job->arena->books.ledger, block->offset) : NULL;
	block->size = extent.size;
	*usable = entry ? smaller(entry->requested, extent.size) : extent.size;
	return extent.kind == ALLOCLAB_EXTENT_LIVE && extent.offset == block->offset;
}

/* ---- Taking and giving back ---- */

/* Refuses what no allocator need see. After this, rounding a size up cannot wrap. */
static __always_inline enum alloclab_status check_size(const struct job *job, u64 *align)
{
	*align = job->request->align;
	if (unlikely(*align & (*align - 1)))
		return invalid(job, ALLOCLAB_BAD_ALIGN);
	if (unlikely(job->request->size > job->arena->size || *align > ALLOCLAB_MAX_ARENA))
		return ALLOCLAB_NO_MEMORY;
	*align = larger(*align, job->arena->spec.value[SPEC_ALIGN]);
	return ALLOCLAB_OK;
}

static __always_inline enum alloclab_status take(const struct job *job, u64 align,
						 struct block *block)
{
	struct heap *heap = job->arena->heap;
	enum alloclab_status status;

	status = heap->ops->alloc(heap, larger(job->request->size, 1), align, block);
	if (unlikely(status == ALLOCLAB_INVALID_ARGUMENT))
		return invalid(job, align > heap->spec.value[SPEC_ALIGN] ? ALLOCLAB_BAD_ALIGN :
									   ALLOCLAB_BAD_SIZE);
	return status;
}

static __always_inline void note_granted(const struct job *job, struct block block)
{
	struct alloclab_stats *stats = &job->arena->books.stats;

	stats->live_blocks++;
	stats->now.granted_bytes += block.size;
	stats->highest_byte = larger(stats->highest_byte, block.offset + block.size);
	if (job->ledger)
		ledger_add(job->arena, job->client, block.offset, job->request->size);
	job->result->offset = block.offset;
	job->result->size = block.size;
}

static __always_inline void note_returned(struct books *books, struct block block, bool ledger)
{
	books->stats.live_blocks--;
	books->stats.now.granted_bytes -= block.size;
	if (ledger)
		ledger_remove(books, block.offset);
}

/* ---- The requests ---- */

static __always_inline enum alloclab_status serve_alloc(const struct job *job)
{
	struct books *books = &job->arena->books;
	enum alloclab_status status;
	struct block block;
	u64 align;

	job->result->offset = ALLOCLAB_NONE;
	status = check_size(job, &align);
	if (unlikely(status))
		return status;
	if (job->ledger && map_is_full(&books->ledger))
		return ALLOCLAB_NO_MEMORY;
	if (job->ledger && !job->request->size)
		ledger_leave_peak(job->arena);
	status = take(job, align, &block);
	if (unlikely(status))
		return status;
	note_granted(job, block);
	books->stats.allocs++;
	books_event(books, ALLOC, .offset = block.offset, .size = block.size,
		    .requested = job->request->size);
	return ALLOCLAB_OK;
}

/* A guard may free the block and still report a fault: the size says whether it is gone. */
static __always_inline enum alloclab_status serve_free(const struct job *job)
{
	struct arena *arena = job->arena;
	enum alloclab_status status = ALLOCLAB_INVALID_FREE;
	u64 offset = job->request->block, size = 0;

	if (job->ledger)
		ledger_leave_peak(arena);
	if (likely(offset < arena->size && !is_stale(job)))
		status = arena->heap->ops->free(arena->heap, offset, &size);
	if (unlikely(!size)) {
		if (offset == ALLOCLAB_NONE)
			return ALLOCLAB_OK;
		return status == ALLOCLAB_INVALID_FREE ? bad_free(arena, offset, is_stale(job)) :
							 status;
	}
	note_returned(&arena->books, (struct block){ offset, size }, job->ledger);
	job->result->size = size;
	arena->books.stats.frees++;
	books_event(&arena->books, FREE, .offset = offset, .size = size);
	return status;
}

/* Copies a block to a new one. block->size is left 0 if the old one stays where it is. */
static __always_inline enum alloclab_status move(const struct job *job, struct block old, u64 bytes,
						 u64 align, struct block *block)
{
	struct heap *heap = job->arena->heap;
	enum alloclab_status status = take(job, align, block);
	u64 freed = 0;

	if (!status) {
		memmove(heap->memory + block->offset, heap->memory + old.offset, bytes);
		heap->books->stats.words_copied += (bytes + 7) / 8;
		status = heap->ops->free(heap, old.offset, &freed);
		if (freed)
			return status;
		/* The heap is damaged, or a free on another CPU's fast path got there first. */
		heap->ops->free(heap, block->offset, &freed);
	}
	block->size = 0;
	return status == ALLOCLAB_INVALID_FREE ? ALLOCLAB_DOUBLE_FREE : status;
}

static __always_inline enum alloclab_status serve_realloc(const struct job *job)
{
	struct arena *arena = job->arena;
	struct heap *heap = arena->heap;
	u64 size = job->request->size, usable, align;
	enum alloclab_status status;
	struct block old, block;

	if (job->request->block == ALLOCLAB_NONE)
		return serve_alloc(job);
	if (!find_live(job, &old, &usable))
		return bad_free(arena, old.offset, is_stale(job));
	status = check_size(job, &align);
	if (status)
		return status;
	if (job->ledger && size <= usable)
		ledger_leave_peak(arena);

	block = old;
	if (old.offset & (align - 1) || !heap->ops->resize ||
	    !heap->ops->resize(heap, &block, larger(size, 1))) {
		status = move(job, old, smaller(usable, size), align, &block);
		if (!block.size)
			return status;
	}
	note_returned(&arena->books, old, job->ledger);
	note_granted(job, block);
	arena->books.stats.reallocs++;
	books_event(&arena->books, REALLOC, .offset = block.offset, .size = block.size,
		    .requested = size, .other = old.offset);
	return status;
}

static enum alloclab_status serve_access(const struct job *job)
{
	const struct alloclab_request *request = job->request;
	struct block block;
	u64 usable;

	if (!find_live(job, &block, &usable)) {
		if (block.offset != ALLOCLAB_NONE &&
		    (is_stale(job) || was_freed(job->arena, block.offset)))
			return ALLOCLAB_USE_AFTER_FREE;
		return invalid(job, ALLOCLAB_NOT_A_BLOCK);
	}
	if (request->at < 0 || request->size > usable || (u64)request->at > usable - request->size)
		return ALLOCLAB_OVERFLOW;
	if (request->op == ALLOCLAB_WRITE)
		memset(job->arena->memory + block.offset + request->at, request->fill,
		       request->size);
	job->result->size = block.size;
	return ALLOCLAB_OK;
}

static __always_inline enum alloclab_status dispatch(const struct job *job)
{
	switch (job->request->op) {
	case ALLOCLAB_ALLOC:
		return serve_alloc(job);
	case ALLOCLAB_FREE:
		return serve_free(job);
	case ALLOCLAB_REALLOC:
		return serve_realloc(job);
	case ALLOCLAB_READ:
	case ALLOCLAB_WRITE:
		return serve_access(job);
	default:
		return invalid(job, ALLOCLAB_NEEDS_COLLECTOR);
	}
}

/* ---- Around each request ---- */

static noinline void note_refusal(struct arena *arena, struct alloclab_request request,
				  enum alloclab_status status)
{
	struct heap *heap = arena->heap;

	if (status == ALLOCLAB_NO_MEMORY) {
		arena->books.stats.failed++;
		books_event(&arena->books, FAIL, .requested = request.size);
		return;
	}
	if (heap->ops->misuse && status != ALLOCLAB_INVALID_ARGUMENT && status != ALLOCLAB_CORRUPT)
		heap->ops->misuse(heap, &request, status);
	arena->books.stats.rejected++;
	books_event(&arena->books, REJECT, .offset = request.block, .detail = status);
}

static __always_inline void lock_for(const struct job *job)
{
	struct books *books = &job->arena->books;

	if (job->ledger) {
		ledger_lock_with_room(books);
		books->origin = (struct alloclab_origin){ job->client->pid, job->request->site };
	} else {
		lock_briefly(&books->lock);
	}
}

static __always_inline void serve(const struct job *job)
{
	struct arena *arena = job->arena;
	enum alloclab_status status;
	bool drained = false;
	u64 searched;

	*job->result = (struct alloclab_result){ .offset = job->request->block };
again:
	lock_for(job);
	searched = arena->books.stats.searched;
	status = dispatch(job);
	if (unlikely(status)) {
		/* Other CPUs' caches may hold the memory, and only they can give it back. */
		if (status == ALLOCLAB_NO_MEMORY && arena->spec.value[SPEC_PERCPU] && !drained) {
			unlock_briefly(&arena->books.lock);
			percpu_drain_all(arena->heap);
			drained = true;
			goto again;
		}
		note_refusal(arena, *job->request, status);
	}
	job->result->status = status;
	job->result->searched = smaller(arena->books.stats.searched - searched, U32_MAX);
	unlock_briefly(&arena->books.lock);
}

static void serve_collected(const struct job *job)
{
	struct arena *arena = job->arena;

	*job->result = (struct alloclab_result){ .offset = ALLOCLAB_NONE };
	lock_at_length(&arena->books.lock);
	arena->books.origin = (struct alloclab_origin){ job->client->pid, job->request->site };
	if (job->request->op > ALLOCLAB_REALLOC) {
		arena->heap->ops->request(arena->heap, job->request, job->result);
	} else {
		job->result->status = invalid(job, ALLOCLAB_NEEDS_MANUAL);
		note_refusal(arena, *job->request, job->result->status);
	}
	unlock_at_length(&arena->books.lock);
}

/* ---- Entry points ---- */

void arena_request(struct arena *arena, const struct client *client,
		   const struct alloclab_request *request, struct alloclab_result *result)
{
	struct job job = { arena, client, request, result, arena->books.has_ledger };

	if (arena_is_collected(arena))
		serve_collected(&job);
	else
		serve(&job);
}

static noinline struct alloclab_result call_in_full(struct arena *arena, u8 op, u64 block, u64 size)
{
	struct alloclab_request request = { .op = op, .block = block, .size = size };
	struct alloclab_result result;

	arena_request(arena, &(struct client){ .pid = env_pid() }, &request, &result);
	return result;
}

static __always_inline struct alloclab_result call(struct arena *arena, u8 op, void *block,
						   u64 size)
{
	u64 offset = offset_in(arena->memory, block);
	struct alloclab_request request = { .op = op, .block = offset, .size = size };
	struct alloclab_result result;

	if (unlikely(!arena->plain))
		return call_in_full(arena, op, offset, size);
	serve(&(struct job){ arena, NULL, &request, &result, false });
	return result;
}

void *arena_alloc(struct arena *arena, u64 size)
{
	struct alloclab_result result = call(arena, ALLOCLAB_ALLOC, NULL, size);

	return result.status ? NULL : arena->memory + result.offset;
}

void *arena_realloc(struct arena *arena, void *block, u64 size)
{
	return reallocated(arena->memory, block, call(arena, ALLOCLAB_REALLOC, block, size));
}

enum alloclab_status arena_free(struct arena *arena, void *block)
{
	return call(arena, ALLOCLAB_FREE, block, 0).status;
}

/* Frees the block at `offset` if it is the owner's, and returns where the next extent starts. */
static u64 reclaim_extent(struct arena *arena, u64 offset, u64 owner)
{
	struct alloclab_extent extent = heap_extent(arena->heap, offset);
	const struct ledger_entry *entry = map_find(&arena->books.ledger, extent.offset);
	struct block block = { extent.offset, 0 };

	if (entry && entry->owner == owner) {
		ledger_leave_peak(arena);
		arena->books.origin = (struct alloclab_origin){ .pid = entry->origin.pid };
		arena->heap->ops->free(arena->heap, block.offset, &block.size);
	}
	if (block.size) {
		note_returned(&arena->books, block, true);
		books_event(&arena->books, RECLAIM, .offset = block.offset, .size = block.size);
	}
	return extent.offset + extent.size;
}

void arena_reclaim(struct arena *arena, u64 owner)
{
	if (!arena->books.has_ledger || arena_is_collected(arena))
		return;
	for (u64 offset = 0; offset < arena->size;) {
		lock_briefly(&arena->books.lock);
		offset = reclaim_extent(arena, offset, owner);
		unlock_briefly(&arena->books.lock);
		env_yield();
	}
}
