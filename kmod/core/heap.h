/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an allocator is: a table of operations on a heap of offsets, from 0 to its size.
 *
 * Heaps stack. Each may have an inner heap over the same offsets, from which it takes its memory:
 *
 *   arena -> guard -> percpu -> slab -> buddy
 *
 * The arena above them (request.c) locks, checks arguments, counts, and reallocates by copying, so
 * an allocator does none of that.
 */
#ifndef ALLOCLAB_HEAP_H
#define ALLOCLAB_HEAP_H

#include "core/events.h"

struct heap {
	const struct allocator *ops;
	struct arena *arena;
	struct heap *inner;
	u8 *memory; /* a client may change it at any moment: read once, then range-check */
	u64 size;
	struct spec spec;
	u64 state[]; /* the allocator's own: state_bytes() of them, zeroed */
};

/**
 * struct alloc_request - the block that is wanted
 * @size: from 1 to the heap's size
 * @align: a power of two, from the SPEC's up to 2^36
 *
 * A heap that takes memory from the one beneath passes on a copy, with only what it must changed.
 * So a new field, such as a migrate type or a gfp_t, reaches the allocator that reads it, and no
 * other need know of it.
 */
struct alloc_request {
	u64 size;
	u64 align;
};

/* A payload, and the bytes granted from there on. */
struct block {
	u64 offset;
	u64 size;
};

/*
 * One step of a walk: fills in a zeroed record and moves the cursor on, or returns false at the
 * end. The heap may change between steps and the cursor may come from a client, so any value must
 * be safe. Cursors stay below 2^56, which leaves the top bits to the heaps stacked above. A
 * FREELIST or BITMAP step with far to search may leave the record zeroed, and is then asked again.
 */
typedef bool walk_step(struct heap *heap, u64 *cursor, union alloclab_record *record);

/**
 * struct allocator - the operations of one kind of heap
 * @name: what a SPEC calls it
 * @summary: a line for `alloclab list`
 * @settings: its options, or NULL
 * @owner: a plug-in's module
 * @link: a plug-in's place in the registry
 * @is_plugin: it is a user's code, behind the adapter
 *
 * @configure: Fills in what is SETTING_UNSET, and refuses settings that contradict one another.
 * @pad: If it has only one size of block, makes that larger, for a guard's red zones.
 * @max_size: Gives the largest arena that it can run, if that is below ALLOCLAB_MAX_ARENA.
 * @inner: Names the heap beneath, which is then made first and destroyed last.
 * @state_bytes: Gives the size of heap->state for an arena of `size` bytes, which may be 0.
 * @extra_bytes: Gives the size of any metadata that @setup allocates apart from that.
 * @setup: Lays the state out, in no time that grows with the size. Returns 0 or an errno.
 * @teardown: Undoes @setup, even one that failed.
 *
 * @alloc: Places a block. A refused request changes nothing.
 * @free: Frees the live block at `offset`, which is below heap->size, and sets *size. Anything
 *	else is ALLOCLAB_INVALID_FREE, and the arena works out which mistake that was.
 * @resize: Makes a live block hold `size` bytes, or returns false. If it moves it, it copies it.
 * @misuse: Hears of each request that the arena rejects as a misuse of a block.
 * @request: Serves any request to a collector, in place of the four above, and keeps the counts.
 *	The result starts as ALLOCLAB_OK with no offset.
 * @trim: Gives back metadata that a client who has left made it take.
 *
 * @granted: Gives the size of the block that a request of `size` bytes gets.
 * @alloc_run: Takes from 1 to `most` neighbouring blocks of a granted size, and returns how many;
 *	or 0. With @granted and @free_run, this is what percpu=on needs of an allocator.
 * @free_run: Frees `count` neighbouring blocks of one size.
 *
 * @run_hits: Runs a batch's requests, from `done` on, for as long as this CPU's cache can serve
 *	them, and returns the index of the first that it cannot.
 * @drain: Empties the cache of a CPU that is offline, or of ALL_CPUS.
 * @stop: Keeps the fast paths out of the caches until @resume. Returns false if it cannot.
 * @resume: Lets them in again.
 *
 * @extent: Fills in the zeroed extent that holds `offset`, which is below heap->size.
 * @gaps: Measures the holes, at each peak of live bytes. If NULL, the inner heap's is used.
 * @reach: Gives the bytes of the arena ever needed, if it does not fill from offset 0 up.
 * @needs: Gives the free bytes that a request of `size` takes, with rounding and headers.
 * @walk: A step of each kind of walk from FREELIST to FAULTS. If NULL, the inner heap's is used.
 * @stats: Amends a copy of the arena's statistics.
 * @check: Returns the invariant that is broken, or NULL.
 *
 * An allocator needs only @name, @summary, @state_bytes, @alloc, @free and @extent.
 *
 * Context: Those up to @teardown, and @drain, are called with no lock, and may sleep; @run_hits is
 * called with no lock too. The rest are called with the arena's lock held, and must call
 *heap_work() in any loop that grows with the arena or with a block. For @request, @trim, @stop,
 *@stats and
 * @check the lock is held at length, so they may sleep, and cond_resched() will do.
 */
struct allocator {
	const char *name;
	const char *summary;
	const struct setting *settings;
	void *owner;
	struct list_head link;
	bool is_plugin;

	int (*configure)(struct spec *spec, char *why);
	void (*pad)(struct spec *spec, u64 bytes);
	u64 (*max_size)(const struct spec *spec);
	void (*inner)(const struct spec *spec, struct spec *inner);
	u64 (*state_bytes)(const struct spec *spec, u64 size);
	u64 (*extra_bytes)(const struct spec *spec, u64 size);
	int (*setup)(struct heap *heap);
	void (*teardown)(struct heap *heap);

	enum alloclab_status (*alloc)(struct heap *heap, const struct alloc_request *request,
				      struct block *block);
	enum alloclab_status (*free)(struct heap *heap, u64 offset, u64 *size);
	bool (*resize)(struct heap *heap, struct block *block, u64 size);
	void (*misuse)(struct heap *heap, const struct alloclab_request *request,
		       enum alloclab_status status);
	void (*request)(struct heap *heap, const struct alloclab_request *request,
			struct alloclab_result *result);
	void (*trim)(struct heap *heap);

	u64 (*granted)(const struct spec *spec, u64 size);
	u64 (*alloc_run)(struct heap *heap, const struct alloc_request *request, u64 most,
			 u64 *offset);
	void (*free_run)(struct heap *heap, u64 size, u64 count, u64 offset);

	u32 (*run_hits)(struct heap *heap, const struct alloclab_request *requests,
			struct alloclab_result *results, u32 done, u32 end);
	void (*drain)(struct heap *heap, int cpu);
	bool (*stop)(struct heap *heap);
	void (*resume)(struct heap *heap);

	void (*extent)(struct heap *heap, u64 offset, struct alloclab_extent *extent);
	void (*gaps)(struct heap *heap, struct gaps *gaps);
	u64 (*reach)(struct heap *heap);
	u64 (*needs)(struct heap *heap, u64 size);
	walk_step *walk[ALLOCLAB_WALK_END];
	void (*stats)(struct heap *heap, struct alloclab_stats *stats);
	const char *(*check)(struct heap *heap);
};

/* A heap, and then each one beneath it. */
#define for_each_heap(each, top) for (struct heap *each = (top); each; each = each->inner)

/* The layers that a spec's guard=on and percpu=on put on top of its allocator. */
extern const struct allocator guard_layer;
extern const struct allocator percpu_layer;
/* A per-CPU layer in which every request misses, for the arenas that have no real one. */
extern struct percpu percpu_off;

int heap_create(struct arena *arena, const struct spec *spec, struct heap **made);
void heap_destroy(struct heap *heap);

/* These cover a heap and all beneath it. */
u64 heap_metadata_bytes(const struct spec *spec, u64 size);
u64 heap_max_size(const struct spec *spec);
const char *heap_check(struct heap *heap);
void heap_gaps(struct heap *heap, struct gaps *gaps);
u64 heap_reach(struct heap *heap);
u64 heap_needs(struct heap *heap, u64 size);
bool heap_walk(struct heap *heap, u32 kind, u64 *cursor, union alloclab_record *record);

/*
 * A walk of `own` records, then of the inner heap's. `flag` is a bit from 56 to 63, and differs
 * for each kind of heap that can be in one stack.
 */
bool heap_walk_then_inner(struct heap *heap, walk_step *own, u32 kind, u32 flag, u64 *cursor,
			  union alloclab_record *record);

static inline enum alloclab_status
heap_alloc(struct heap *heap, const struct alloc_request *request, struct block *block)
{
	return heap->ops->alloc(heap, request, block);
}

static inline enum alloclab_status heap_free(struct heap *heap, u64 offset, u64 *size)
{
	return heap->ops->free(heap, offset, size);
}

static inline bool heap_resize(struct heap *heap, struct block *block, u64 size)
{
	return heap->ops->resize && heap->ops->resize(heap, block, size);
}

static inline struct alloclab_extent heap_extent(struct heap *heap, u64 offset)
{
	struct alloclab_extent extent = { 0 };

	heap->ops->extent(heap, offset, &extent);
	return extent;
}

/* ---- Long work. Any of these may let other tasks run, though none gets into the arena. ---- */

static inline void heap_work(struct heap *heap, u64 steps)
{
	lock_work(&heap->arena->lock, steps);
}

/*
 * Bytes, or bits of a bitmap, are worked on a piece at a time, and 64 of either are a step. Less
 * than a piece is not counted, so a loop over many blocks must count them itself.
 */
#define HEAP_PIECE (64ULL * LOCK_STEPS)

/* The end of the first piece of [from, end). */
static inline u64 heap_piece(struct heap *heap, u64 from, u64 end)
{
	if (likely(end - from < HEAP_PIECE))
		return end;
	heap_work(heap, LOCK_STEPS);
	return from + HEAP_PIECE;
}

static inline void heap_fill(struct heap *heap, u64 offset, u8 byte, u64 size)
{
	for (u64 at = 0, next; at < size; at = next) {
		next = heap_piece(heap, at, size);
		memset(heap->memory + offset + at, byte, next - at);
	}
}

/* A copy may overlap its original only from below. */
static inline void heap_copy(struct heap *heap, u64 to, u64 from, u64 size)
{
	for (; unlikely(size >= HEAP_PIECE); size -= HEAP_PIECE) {
		heap_work(heap, LOCK_STEPS);
		memmove(heap->memory + to, heap->memory + from, HEAP_PIECE);
		to += HEAP_PIECE;
		from += HEAP_PIECE;
	}
	memmove(heap->memory + to, heap->memory + from, size);
}

/* ---- Counted costs, with their events ---- */

/* `offset` is of the block that was named, and `needed` is the free bytes that would have done. */
void count_refusal(struct arena *arena, enum alloclab_status status, u64 offset, u64 requested,
		   u64 needed);

static inline void count_searched(struct heap *heap, u64 blocks)
{
	heap->arena->stats.searched += blocks;
}

/* `whole` bytes at `at` became, or were made from, a part of `low` bytes and the rest. */
static inline void count_split(struct heap *heap, u64 at, u64 whole, u64 low)
{
	heap->arena->stats.splits++;
	arena_event(heap->arena, SPLIT, .offset = at, .size = whole, .other = low);
}

static inline void count_merge(struct heap *heap, u64 at, u64 whole, u64 low)
{
	heap->arena->stats.merges++;
	arena_event(heap->arena, MERGE, .offset = at, .size = whole, .other = low);
}

/* One past the highest byte ever in use in the part of the arena that holds `offset`, or 0. */
static inline u64 reach_at(const struct heap *heap, u64 offset)
{
	return heap->arena->top_in_part[ilog2(offset ^ heap->size)];
}

/*
 * The first offset from this one on that is below its part's reach, or else the size. Metadata for
 * the others was never written, so a check that skips them costs nothing for unused space.
 */
static inline u64 next_reached(const struct heap *heap, u64 offset)
{
	while (offset < heap->size && offset >= reach_at(heap, offset))
		offset = ALIGN_DOWN(heap->size, 1ULL << ilog2(offset ^ heap->size));
	return min(offset, heap->size);
}

/* The arena notes each payload's end. An allocator that uses bytes above that says so. */
static inline void count_reach(struct heap *heap, u64 end)
{
	struct arena *arena = heap->arena;
	u64 *top = &arena->top_in_part[__fls((end - 1) ^ arena->size)];

	if (unlikely(end > *top)) {
		*top = end;
		arena->stats.highest_byte = max(arena->stats.highest_byte, end);
	}
}

#endif
