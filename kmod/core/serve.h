/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One request, from the lock to the result. This is all that allocators have in common: checking
 * arguments, telling one misuse from another, realloc by copying, and the counts and events.
 *
 * It is written once and inlined into each entry point, so that the compiler leaves out what that
 * one has no use for: the other requests, the ledger, even the indirect call to the allocator.
 */
#ifndef ALLOCLAB_SERVE_H
#define ALLOCLAB_SERVE_H

#include "core/layer/percpu.h"
#include "core/ledger.h"

/*
 * A request on its way through. The compiler keeps its fields in registers only while no part of
 * it is copied whole, which is why this file sets and reads them one by one.
 */
struct job {
	struct arena *arena;
	const struct allocator *ops; /* the top heap's */
	struct alloclab_request request;
	struct alloclab_result result;
	const struct client *client; /* for the ledger; NULL if there is none */
	bool direct;		     /* no events are wanted, and only the kernel needs the lock */
};

/* ---- Out of line, in request.c ---- */

bool was_freed(struct arena *arena, u64 offset);
enum alloclab_status bad_free(struct arena *arena, u64 offset, bool stale);
void note_refusal(struct arena *arena, struct alloclab_request request,
		  enum alloclab_status status);

#define job_event(job, ...)                                             \
	do {                                                            \
		if (!(job)->direct)                                     \
			books_event(&(job)->arena->books, __VA_ARGS__); \
	} while (0)

static __always_inline enum alloclab_status invalid(struct job *job, enum alloclab_cause cause)
{
	job->result.cause = cause;
	return ALLOCLAB_INVALID_ARGUMENT;
}

/* ---- Telling what an offset is ---- */

static __always_inline bool is_stale(struct job *job)
{
	return job->request.flags & ALLOCLAB_STALE;
}

/* Finds the live block that a request names, and how many of its bytes are the client's. */
static __always_inline bool find_live(struct job *job, struct block *block, u64 *usable)
{
	const struct ledger_entry *entry;
	struct alloclab_extent extent = { 0 };

	block->offset = job->request.block;
	if (is_stale(job) || block->offset >= job->arena->size)
		return false;
	job->ops->extent(job->arena->heap, block->offset, &extent);
	entry = job->client ? map_find(&job->arena->books.ledger, block->offset) : NULL;
	block->size = extent.size;
	*usable = entry ? min(entry->requested, extent.size) : extent.size;
	return extent.kind == ALLOCLAB_EXTENT_LIVE && extent.offset == block->offset;
}

/* ---- Taking and giving back ---- */

/* Refuses what no allocator need see. After this, rounding a size up cannot wrap. */
static __always_inline enum alloclab_status check_size(struct job *job, u64 *align)
{
	*align = job->request.align;
	if (unlikely(*align & (*align - 1)))
		return invalid(job, ALLOCLAB_BAD_ALIGN);
	if (unlikely(job->request.size > job->arena->size || *align > ALLOCLAB_MAX_ARENA))
		return ALLOCLAB_NO_MEMORY;
	*align = max(*align, job->arena->spec.value[SPEC_ALIGN]);
	return ALLOCLAB_OK;
}

static __always_inline enum alloclab_status take(struct job *job, u64 align, struct block *block)
{
	struct heap *heap = job->arena->heap;
	enum alloclab_status status;

	status = job->ops->alloc(heap, max_t(u64, job->request.size, 1), align, block);
	if (unlikely(status == ALLOCLAB_INVALID_ARGUMENT))
		return invalid(job, align > heap->spec.value[SPEC_ALIGN] ? ALLOCLAB_BAD_ALIGN :
									   ALLOCLAB_BAD_SIZE);
	return status;
}

static __always_inline void note_granted(struct job *job, struct block block)
{
	struct alloclab_stats *stats = &job->arena->books.stats;

	stats->live_blocks++;
	stats->now.granted_bytes += block.size;
	count_reach(job->arena->heap, block.offset + block.size);
	if (job->client) {
		ledger_add(job->arena, job->client, block.offset, job->request.size);
		/* The next block of this size is likely to be its neighbour. */
		map_prefetch(&job->arena->books.ledger, block.offset + block.size);
	}
	job->result.offset = block.offset;
	job->result.size = block.size;
}

static __always_inline void note_returned(struct books *books, struct block block, bool ledger)
{
	books->stats.live_blocks--;
	books->stats.now.granted_bytes -= block.size;
	if (ledger)
		ledger_remove(books, block.offset);
}

/* ---- The requests ---- */

static __always_inline enum alloclab_status serve_alloc(struct job *job)
{
	struct books *books = &job->arena->books;
	enum alloclab_status status;
	struct block block;
	u64 align;

	job->result.offset = ALLOCLAB_NONE;
	status = check_size(job, &align);
	if (unlikely(status))
		return status;
	if (job->client && map_is_full(&books->ledger))
		return ALLOCLAB_NO_MEMORY;
	if (job->client && !job->request.size)
		ledger_leave_peak(job->arena);
	status = take(job, align, &block);
	if (unlikely(status))
		return status;
	note_granted(job, block);
	books->stats.allocs++;
	job_event(job, ALLOC, .offset = block.offset, .size = block.size,
		  .requested = job->request.size);
	return ALLOCLAB_OK;
}

/* A guard may free the block and still report a fault: the size says whether it is gone. */
static __always_inline enum alloclab_status serve_free(struct job *job)
{
	struct arena *arena = job->arena;
	enum alloclab_status status = ALLOCLAB_INVALID_FREE;
	u64 offset = job->request.block, size = 0;

	if (job->client)
		ledger_leave_peak(arena);
	if (likely(offset < arena->size && !is_stale(job)))
		status = job->ops->free(arena->heap, offset, &size);
	if (unlikely(!size)) {
		if (offset == ALLOCLAB_NONE)
			return ALLOCLAB_OK;
		return status == ALLOCLAB_INVALID_FREE ? bad_free(arena, offset, is_stale(job)) :
							 status;
	}
	note_returned(&arena->books, (struct block){ offset, size }, job->client);
	job->result.size = size;
	arena->books.stats.frees++;
	job_event(job, FREE, .offset = offset, .size = size);
	return status;
}

/* Copies a block to a new one. block->size is left 0 if the old one stays where it is. */
static __always_inline enum alloclab_status move(struct job *job, struct block old, u64 bytes,
						 u64 align, struct block *block)
{
	struct heap *heap = job->arena->heap;
	enum alloclab_status status = take(job, align, block);
	u64 freed = 0;

	if (!status) {
		heap_copy(heap, block->offset, old.offset, bytes);
		heap->books->stats.words_copied += (bytes + 7) / 8;
		status = job->ops->free(heap, old.offset, &freed);
		if (freed)
			return status;
		/* The heap is damaged, or a free on another CPU's fast path got there first. */
		job->ops->free(heap, block->offset, &freed);
	}
	block->size = 0;
	return status == ALLOCLAB_INVALID_FREE ? ALLOCLAB_DOUBLE_FREE : status;
}

static __always_inline enum alloclab_status serve_realloc(struct job *job)
{
	struct arena *arena = job->arena;
	struct heap *heap = arena->heap;
	u64 size = job->request.size, usable, align;
	enum alloclab_status status;
	struct block old, block;

	if (job->request.block == ALLOCLAB_NONE)
		return serve_alloc(job);
	if (!find_live(job, &old, &usable))
		return bad_free(arena, old.offset, is_stale(job));
	status = check_size(job, &align);
	if (status)
		return status;
	if (job->client && size <= usable)
		ledger_leave_peak(arena);

	block = old;
	if (old.offset & (align - 1) || !job->ops->resize ||
	    !job->ops->resize(heap, &block, max_t(u64, size, 1))) {
		status = move(job, old, min(usable, size), align, &block);
		if (!block.size)
			return status;
	}
	note_returned(&arena->books, old, job->client);
	note_granted(job, block);
	arena->books.stats.reallocs++;
	job_event(job, REALLOC, .offset = block.offset, .size = block.size, .requested = size,
		  .other = old.offset);
	return status;
}

static __always_inline enum alloclab_status serve_access(struct job *job)
{
	const struct alloclab_request *request = &job->request;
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
		heap_fill(job->arena->heap, block.offset + request->at, request->fill,
			  request->size);
	job->result.size = block.size;
	return ALLOCLAB_OK;
}

static __always_inline enum alloclab_status dispatch(struct job *job)
{
	switch (job->request.op) {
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

static __always_inline void lock_for(struct job *job)
{
	struct books *books = &job->arena->books;

	if (job->client) {
		ledger_lock_with_room(books);
		books->origin = (struct alloclab_origin){ job->client->pid, job->request.site };
	} else if (env_shared(!job->direct)) {
		lock_briefly(&books->lock);
	}
}

static __always_inline void unlock_for(struct job *job)
{
	if (env_shared(!job->direct))
		unlock_briefly(&job->arena->books.lock);
}

static __always_inline void refuse(struct job *job, enum alloclab_status status)
{
	const struct alloclab_request *asked = &job->request;

	note_refusal(job->arena,
		     (struct alloclab_request){ asked->op, asked->flags, asked->fill,
						.site = asked->site, .block = asked->block,
						.size = asked->size, .at = asked->at },
		     status);
}

static __always_inline enum alloclab_status serve(struct job *job)
{
	struct arena *arena = job->arena;
	enum alloclab_status status;
	bool drained = job->direct;
	u64 searched;

	job->result.offset = job->request.block;
	job->result.size = 0;
again:
	lock_for(job);
	searched = arena->books.stats.searched;
	status = dispatch(job);
	if (unlikely(status)) {
		/* Other CPUs' caches may hold the memory, and only they can give it back. */
		if (status == ALLOCLAB_NO_MEMORY && !drained && arena->spec.value[SPEC_PERCPU]) {
			unlock_for(job);
			percpu_drain_all(arena->heap);
			drained = true;
			goto again;
		}
		refuse(job, status);
	}
	job->result.searched = min_t(u64, arena->books.stats.searched - searched, U32_MAX);
	unlock_for(job);
	return status;
}

/* ---- The calls that deal in pointers ---- */

/* A request with no ledger. *offset is its block, and then its result. */
static __always_inline enum alloclab_status serve_plainly(struct arena *arena,
							  const struct allocator *ops, bool direct,
							  u8 op, u64 *offset, u64 size)
{
	enum alloclab_status status;
	struct job job;

	job.arena = arena;
	job.ops = ops;
	job.client = NULL;
	job.direct = direct;
	job.request.op = op;
	job.request.flags = 0;
	job.request.fill = 0;
	job.request.site = 0;
	job.request.block = *offset;
	job.request.size = size;
	job.request.align = 0;
	status = serve(&job);
	*offset = job.result.offset;
	return status;
}

/* Defines `name`, a struct pointer_calls. Each calls `call(arena, ..., op, &offset, size)`. */
#define DEFINE_POINTER_CALLS(name, call, ...)                                                  \
	static __attribute__((flatten)) void *name##_alloc(struct arena *arena, u64 size)      \
	{                                                                                      \
		u64 offset = ALLOCLAB_NONE;                                                    \
                                                                                               \
		if (call(arena, ##__VA_ARGS__, ALLOCLAB_ALLOC, &offset, size))                 \
			return NULL;                                                           \
		return arena->memory + offset;                                                 \
	}                                                                                      \
	static __attribute__((flatten)) void *name##_realloc(struct arena *arena, void *block, \
							     u64 size)                         \
	{                                                                                      \
		u64 offset = offset_in(arena->memory, block);                                  \
		u32 status = call(arena, ##__VA_ARGS__, ALLOCLAB_REALLOC, &offset, size);      \
                                                                                               \
		return reallocated(arena->memory, block, status, offset);                      \
	}                                                                                      \
	static __attribute__((flatten)) int name##_free(struct arena *arena, void *block)      \
	{                                                                                      \
		u64 offset = offset_in(arena->memory, block);                                  \
                                                                                               \
		return call(arena, ##__VA_ARGS__, ALLOCLAB_FREE, &offset, 0);                  \
	}                                                                                      \
	static const struct pointer_calls name = { name##_alloc, name##_realloc, name##_free }

/*
 * What an allocator's `direct` returns: the same calls with its own operations inlined, if they are
 * marked __always_inline. `table` is a constant struct allocator.
 */
#define DEFINE_DIRECT_CALLS(name, table) DEFINE_POINTER_CALLS(name, serve_plainly, &(table), true)

#endif
