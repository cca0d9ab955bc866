/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an allocator is: a table of operations on a heap of offsets, from 0 to its size.
 *
 * Heaps stack. Each may have an inner heap over the same offsets, from which it takes its memory:
 *
 *   arena -> guard -> percpu -> slab -> buddy
 *
 * The arena above them (arena.h) locks, checks arguments, counts, and reallocates by copying, so
 * an allocator does none of that. Every operation is called with the arena's lock held, and one
 * with a loop that grows with the arena or with a block calls heap_work() in it.
 */
#ifndef ALLOCLAB_HEAP_H
#define ALLOCLAB_HEAP_H

#include "core/books.h"
#include "core/spec.h"

struct heap {
	const struct allocator *ops;
	struct books *books;
	struct heap *inner;
	u8 *memory; /* a client may change it at any moment: read once, then range-check */
	u64 size;
	struct spec spec;
	u64 state[]; /* the allocator's own: state_bytes() of them, zeroed */
};

/* A payload, and the bytes granted from there on. */
struct block {
	u64 offset;
	u64 size;
};

/* What lies between the blocks that are now in use. The rest, below `top`, is blocks and headers.
 */
struct gaps {
	u64 top; /* one past the highest byte in use */
	u64 free_bytes;
	u64 cached_or_dead;
	u64 largest; /* the most of those two that one request could have */
	u64 slack;   /* no gap at all: a slab's remainder, or room that the heap has yet to reach */
};

/*
 * One step of a walk: fills in a zeroed record and moves the cursor on, or returns false at the
 * end. The heap may change between steps and the cursor may come from a client, so any value must
 * be safe. Cursors stay below 2^56, which leaves the top bits to the heaps stacked above. A
 * FREELIST or BITMAP step with far to search may leave the record zeroed, and is then asked again.
 */
typedef bool walk_step(struct heap *heap, u64 *cursor, union alloclab_record *record);

struct arena;

/* Like malloc(), realloc() and free(). The last returns an enum alloclab_status. */
struct pointer_calls {
	void *(*alloc)(struct arena *arena, u64 size);
	void *(*realloc)(struct arena *arena, void *block, u64 size);
	int (*free)(struct arena *arena, void *block);
};

struct allocator {
	const char *name;
	const char *summary;
	const struct setting *settings; /* may be NULL */
	void *owner;			/* a plug-in's module */
	bool is_plugin;

	/* ---- Setting up. All but state_bytes are optional. ---- */

	/* Fills in what is SETTING_UNSET, and refuses settings that contradict one another. */
	int (*configure)(struct spec *spec, char *why);
	/* The largest arena it can run, if below ALLOCLAB_MAX_ARENA. */
	u64 (*max_size)(const struct spec *spec);
	/* Names the heap beneath, which is then made first and destroyed last. */
	void (*inner)(const struct spec *spec, struct spec *inner);
	/* All its own metadata outside an arena of `size` bytes, which may be 0. */
	u64 (*state_bytes)(const struct spec *spec, u64 size);
	/* Metadata that setup() allocates apart from the state. */
	u64 (*extra_bytes)(const struct spec *spec, u64 size);
	/* Takes no time in proportion to the size. May sleep. */
	int (*setup)(struct heap *heap);
	/* Also called after a failed setup(). May sleep. */
	void (*teardown)(struct heap *heap);

	/* ---- A manual allocator's requests. A refused one changes nothing. ---- */

	/* 1 <= size <= heap->size; align is a power of two, from the spec's up to 2^36. */
	enum alloclab_status (*alloc)(struct heap *heap, u64 size, u64 align, struct block *block);
	/*
	 * offset < heap->size. Anything but the start of a live block is ALLOCLAB_INVALID_FREE, and
	 * the arena works out which mistake that was. Sets *size exactly if it freed the block.
	 */
	enum alloclab_status (*free)(struct heap *heap, u64 offset, u64 *size);
	/*
	 * Optional. Makes a live block hold `size` bytes, or returns false. One that moves the
	 * block copies it too.
	 */
	bool (*resize)(struct heap *heap, struct block *block, u64 size);
	/* Optional. Hears of each request that the arena rejects as a misuse of a block. */
	void (*misuse)(struct heap *heap, const struct alloclab_request *request,
		       enum alloclab_status status);

	/* Optional, and only for speed: see DEFINE_DIRECT_CALLS in serve.h. May return NULL. */
	const struct pointer_calls *(*direct)(const struct spec *spec);

	/* ---- What percpu=on needs: neighbouring blocks of one size, moved in one step. ---- */

	u64 (*granted)(const struct spec *spec, u64 size);
	/* Takes from 1 to `most` blocks of a granted size, and returns how many; or 0. */
	u64 (*alloc_run)(struct heap *heap, u64 size, u64 most, u64 *offset);
	void (*free_run)(struct heap *heap, u64 size, u64 count, u64 offset);

	/* ---- A collector has this in place of the above, and keeps all the counts. ---- */

	/* The lock is held at length. The result starts as ALLOCLAB_OK with no offset. */
	void (*request)(struct heap *heap, const struct alloclab_request *request,
			struct alloclab_result *result);

	/* ---- Looking ---- */

	/* Fills in the zeroed extent that holds `offset`, which is below heap->size. */
	void (*extent)(struct heap *heap, u64 offset, struct alloclab_extent *extent);
	/* Asked at each peak of live bytes, so it should be quick. If NULL, the inner heap's. */
	void (*gaps)(struct heap *heap, struct gaps *gaps);
	/* Optional. The bytes of the arena ever needed, if it does not fill from offset 0 up. */
	u64 (*reach)(struct heap *heap);
	/* Optional. The free bytes that a request of `size` takes, with rounding and headers. */
	u64 (*needs)(struct heap *heap, u64 size);
	/* From FREELIST to FAULTS. If NULL, the inner heap's, or else empty. */
	walk_step *walk[ALLOCLAB_WALK_END];
	/* Optional. Amends a copy of the statistics. The lock is held at length. */
	void (*stats)(struct heap *heap, struct alloclab_stats *stats);
	/* The broken invariant, or NULL. The lock is held at length: env_yield() in long loops. */
	const char *(*check)(struct heap *heap);
};

/* The layers that a spec's guard=on and percpu=on put on top of its allocator. */
extern const struct allocator guard_layer;
extern const struct allocator percpu_layer;

int heap_create(const struct spec *spec, u8 *memory, u64 size, struct books *books,
		struct heap **made);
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

static inline struct alloclab_extent heap_extent(struct heap *heap, u64 offset)
{
	struct alloclab_extent extent = { 0 };

	heap->ops->extent(heap, offset, &extent);
	return extent;
}

/* ---- Long work. Any of these may let other tasks run, though none gets into the arena. ---- */

static inline void heap_work(struct heap *heap, u64 steps)
{
	lock_work(&heap->books->lock, steps);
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

void heap_fill_pieces(struct heap *heap, u64 offset, u8 byte, u64 size);
void heap_copy_pieces(struct heap *heap, u64 to, u64 from, u64 size);

static inline void heap_fill(struct heap *heap, u64 offset, u8 byte, u64 size)
{
	if (likely(size < HEAP_PIECE))
		memset(heap->memory + offset, byte, size);
	else
		heap_fill_pieces(heap, offset, byte, size);
}

/* A copy may overlap its original only from below. */
static inline void heap_copy(struct heap *heap, u64 to, u64 from, u64 size)
{
	if (likely(size < HEAP_PIECE))
		memmove(heap->memory + to, heap->memory + from, size);
	else
		heap_copy_pieces(heap, to, from, size);
}

/* ---- Counted costs, with their events ---- */

static inline void count_searched(struct heap *heap, u64 blocks)
{
	heap->books->stats.searched += blocks;
}

/* `whole` bytes at `at` became, or were made from, a part of `low` bytes and the rest. */
static __always_inline void count_split(struct heap *heap, u64 at, u64 whole, u64 low)
{
	heap->books->stats.splits++;
	books_event(heap->books, SPLIT, .offset = at, .size = whole, .other = low);
}

static __always_inline void count_merge(struct heap *heap, u64 at, u64 whole, u64 low)
{
	heap->books->stats.merges++;
	books_event(heap->books, MERGE, .offset = at, .size = whole, .other = low);
}

/* One past the highest byte ever in use in the part of the arena that holds `offset`, or 0. */
static inline u64 reach_at(const struct heap *heap, u64 offset)
{
	return heap->books->top_in_part[ilog2(offset ^ heap->size)];
}

/*
 * The first offset from this one on that is below its part's reach, or else the size. Metadata for
 * the others was never written, so a check that skips them costs nothing for spare room.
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
	struct books *books = heap->books;
	u64 *top = &books->top_in_part[ilog2((end - 1) ^ heap->size)];

	if (unlikely(end > *top)) {
		*top = end;
		books->stats.highest_byte = max(books->stats.highest_byte, end);
	}
}

#endif
