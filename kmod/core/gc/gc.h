/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a collector is, and the parts from which the six are built.
 *
 *                  finds the live by          gets space back by
 *   refcount       counts (and tricolour.c)   sweep.c's free list
 *   marksweep      reversal.c                 sweep.c
 *   incremental    tricolour.c                sweep.c
 *   compact        reversal.c                 slide.c
 *   copying        evacuate.c                 evacuate.c
 *   generational   as copying when young, and as compact when old
 *
 * mutator.c serves the program's requests and calls a collector's operations; gc.c keeps the
 * counts; walk.c and check.c only look. Nothing here recurses, and no collection asks for memory,
 * so none can fail.
 */
#ifndef ALLOCLAB_GC_H
#define ALLOCLAB_GC_H

#include "base/bitset.h"
#include "core/gc/object.h"
#include "core/heap.h"

/* Small enough that a reference, a slot's number and a reference count each fit in 32 bits. */
#define GC_MAX_ARENA (8ULL << 30)

/* The start of every collector's state. */
struct gc {
	struct gc_mutator mutator;
	struct heap *heap;
	const struct collector *collector;
	u64 root_capacity;
	u64 starts_end; /* `starts` lacks the objects from here on: see gc_update_starts() */
	u64 boundary;	/* where space 1 starts, in a collector that has two */

	/* Bitmaps beside the heap. The first three have a bit for each possible reference. */
	struct bitset starts;	  /* every object */
	struct bitset marks;	  /* the grey and the black */
	struct bitset greys;	  /* the grey */
	struct bitset remembered; /* slots, each by its gc_slot_number() */

	enum alloclab_phase phase;
	gc_ref scanning; /* tricolour.c has scanned this holder's first `scanned` edges */
	u32 scanned;
	gc_ref swept; /* sweep.c has passed this object */
	bool quiet;   /* marking only in order to count: no events */

	bool paused;
	u64 paused_at_ns;
	u64 work; /* since the pause began */
};

/* The optional sets. */
enum {
	GC_MARKS = 1,
	GC_GREYS = 2,
	GC_REMEMBERED = 4,
};

/**
 * struct collector - the operations of one kind of collector
 * @allocator: its name and settings, and GC_OPERATIONS
 * @state_size: of its state, which starts with a struct gc
 * @sets: which of GC_MARKS, GC_GREYS and GC_REMEMBERED it needs
 * @counts_references: between collections an object's `word` is its count, and not 0
 * @is_incremental: the program may run while a collection is under way
 *
 * @allocate: Finds *size free bytes, collecting if it must, and sets *size to the bytes granted.
 *	Returns nil if there are not that many.
 * @collect: Does a whole collection.
 *
 * @setup: Fills in the rest of its zeroed state. Returns 0 or an errno.
 * @teardown: Undoes @setup, even one that failed.
 * @post_allocate: Is told of a new object, once it has a header and before any root holds it.
 * @write_barrier: Is told that an edge of `holder`, which is nil for a root, has just been
 *	assigned, and what it held before. Unless the collector counts references or is
 *	incremental, the library's inline calls tell it only of a store from old to young.
 * @step: Does about that many units of a collection.
 * @stats: Amends a copy of the arena's statistics.
 * @check: Returns its own invariant that is broken, or NULL. Those of check.c are known to hold.
 *
 * The operations from @setup on may be NULL.
 *
 * Context: @setup and @teardown are called with no lock, and the others with the arena's lock held
 * at length. All may sleep, and must call gc_work() or heap_work() in any long loop.
 */
struct collector {
	struct allocator allocator;
	u32 state_size;
	u32 sets;
	bool counts_references;
	bool is_incremental;

	gc_ref (*allocate)(struct gc *gc, u64 *size);
	void (*collect)(struct gc *gc);

	int (*setup)(struct gc *gc);
	void (*teardown)(struct gc *gc);
	void (*post_allocate)(struct gc *gc, gc_ref ref);
	void (*write_barrier)(struct gc *gc, gc_ref holder, gc_ref *edge, gc_ref old);
	void (*step)(struct gc *gc, u64 work);
	void (*stats)(struct gc *gc, struct alloclab_stats *stats);
	const char *(*check)(struct gc *gc);
};

extern const struct collector refcount_collector, marksweep_collector, copying_collector,
	compact_collector, incremental_collector, generational_collector;

static inline struct gc *gc_of(struct heap *heap)
{
	return (struct gc *)heap->state;
}

static inline struct gc_object *object_at(const struct gc *gc, gc_ref ref)
{
	return gc_object(&gc->mutator, ref);
}

static inline u64 size_at(const struct gc *gc, gc_ref ref)
{
	return gc_size_of(object_at(gc, ref));
}

/* A reference as clients see it. */
static inline u64 offset_or_none(gc_ref ref)
{
	return ref ? gc_offset(ref) : ALLOCLAB_NONE;
}

/* The last whole granule's end. */
static inline u64 gc_end(const struct gc *gc)
{
	return ALIGN_DOWN(gc->heap->size, GC_GRANULE);
}

/* The bytes that objects take up, garbage included. */
static inline u64 gc_used(const struct gc *gc)
{
	return gc->mutator.used.granted;
}

/* ---- Counted work: a unit for each root, slot or header visited, and granule copied ---- */

#define GC_WORK_PER_YIELD 4096

/* A long collection does much work, so this is also where the kernel gets to run other tasks. */
static inline void gc_work(struct gc *gc, u64 units)
{
	if (gc->work % GC_WORK_PER_YIELD + units >= GC_WORK_PER_YIELD)
		cond_resched();
	gc->work += units;
}

/* ---- Sets of objects ---- */

/* The member after `ref`, or nil. The first comes after nil. */
static inline gc_ref gc_next(const struct bitset *set, gc_ref ref)
{
	u64 next = bitset_next(set, ref + 1ULL);

	return next == BITSET_NONE ? GC_NIL : next;
}

/* In order of address, at a unit of work for each. The body may remove `ref`. */
#define gc_for_each(gc, ref, set) \
	for (gc_ref ref = gc_next(set, GC_NIL); ref; gc_work(gc, 1), ref = gc_next(set, ref))

static inline bool gc_is_marked(const struct gc *gc, gc_ref ref)
{
	return bitset_has(&gc->marks, ref);
}

static inline enum alloclab_colour gc_colour(const struct gc *gc, gc_ref ref)
{
	if (!(gc->collector->sets & GC_MARKS) || !gc_is_marked(gc, ref))
		return ALLOCLAB_WHITE;
	return gc->collector->sets & GC_GREYS && bitset_has(&gc->greys, ref) ? ALLOCLAB_GREY :
									       ALLOCLAB_BLACK;
}

/* Garbage that a lazy sweep has yet to reach. Its slots may lead to objects already freed. */
static inline bool gc_is_unswept_garbage(const struct gc *gc, gc_ref ref)
{
	return gc->phase == ALLOCLAB_PHASE_SWEEP && ref > gc->swept && !gc_is_marked(gc, ref);
}

/* ---- Edges. An edge is a root or a slot, and its holder is the object that it lies in. ---- */

struct gc_edges {
	gc_ref *edge;
	u32 count;
};

/* An object's slots. The roots are the edges of nil, so they need no code of their own. */
static inline struct gc_edges gc_edges(const struct gc *gc, gc_ref holder)
{
	if (!holder)
		return (struct gc_edges){ gc->mutator.roots, gc->mutator.root_count };
	return (struct gc_edges){ object_at(gc, holder)->slot, object_at(gc, holder)->refs };
}

typedef void gc_visitor(struct gc *gc, gc_ref *edge, void *arg);

/* Visits each of a holder's edges that is not nil. */
static inline void gc_visit(struct gc *gc, gc_ref holder, gc_visitor *visit, void *arg)
{
	struct gc_edges edges = gc_edges(gc, holder);

	for (u32 i = 0; i < edges.count; i++) {
		gc_work(gc, 1);
		if (edges.edge[i])
			visit(gc, edges.edge + i, arg);
	}
}

/* The roots, then the slots of each object in a set. */
static inline void gc_visit_all(struct gc *gc, const struct bitset *set, gc_visitor *visit,
				void *arg)
{
	gc_visit(gc, GC_NIL, visit, arg);
	gc_for_each(gc, ref, set)
		gc_visit(gc, ref, visit, arg);
}

/* A slot's number in the remembered set. */
static inline u64 gc_slot_number(const struct gc *gc, const gc_ref *slot)
{
	return slot - (const gc_ref *)gc->mutator.memory;
}

/* ---- Counts and events (gc.c) ---- */

#define gc_event(gc, ...) arena_event((gc)->heap->arena, __VA_ARGS__)

static inline struct alloclab_stats *gc_counts(const struct gc *gc)
{
	return &gc->heap->arena->stats;
}

static inline void gc_totals_add(struct gc_totals *totals, const struct gc_object *object,
				 u64 granted)
{
	totals->objects++;
	totals->requested += gc_payload(object->refs, object->bytes);
	totals->granted += granted;
}

static inline void gc_colour_event(struct gc *gc, gc_ref ref, enum alloclab_colour colour)
{
	if (!gc->quiet)
		gc_event(gc, MARK, .detail = colour, .offset = gc_offset(ref),
			 .size = size_at(gc, ref));
}

/* A copy may overlap its original from below. The caller adds to bytes_copied. */
static inline void gc_copy(struct gc *gc, gc_ref to, gc_ref from, u64 size)
{
	const u64 *original = (const u64 *)object_at(gc, from);
	u64 *copy = (u64 *)object_at(gc, to);

	/* Most objects are so small that a loop is quicker than a call of memmove(). */
	if (size <= 8 * GC_GRANULE)
		for (u64 i = 0; i < size / GC_GRANULE; i++)
			copy[i] = original[i];
	else
		heap_copy(gc->heap, gc_offset(to), gc_offset(from), size);
	gc_work(gc, size / GC_GRANULE);
	gc_event(gc, COPY, .offset = gc_offset(to), .size = size, .other = gc_offset(from));
}

/* Comes before any collector's work. All that one request then waits for is one pause. */
void gc_pause(struct gc *gc);
void gc_resume(struct gc *gc);
/* Comes before anything is reclaimed, since only then can a peak end. gc_pause() calls it. */
void gc_note_peak(struct gc *gc);
void gc_enter_phase(struct gc *gc, enum alloclab_phase phase);
/* Ends a collection that found `live` bytes. */
void gc_finish(struct gc *gc, u64 live);
/* Counts every object but the survivors as reclaimed. */
void gc_count_survivors(struct gc *gc, struct gc_totals survivors);
/* Removes a set's members in [from, end). This is not counted as the collector's work. */
void gc_clear(struct gc *gc, struct bitset *set, u64 from, u64 end);

/* ---- The table of roots (roots.c) ---- */

/* Makes it hold `count` roots, which is at least as many as it has. False without memory. */
bool gc_resize_roots(struct gc *gc, u64 count);
/* Drops the nil roots at its end, and gives back their memory. */
void gc_trim_roots(struct heap *heap);

/* ---- Allocating by bumping a pointer (sequential.c) ---- */

void gc_set_bump_region(struct gc *gc, u64 top, u64 limit);
gc_ref gc_try_bump(struct gc *gc, u64 size);
/* The `allocate` of a collector that bumps, and collects everything when it cannot. */
gc_ref gc_bump_or_collect(struct gc *gc, u64 *size);
void gc_update_starts(struct gc *gc);
/* Forgets the objects in [from, end). Those with no forwarding pointer were garbage. */
void gc_reclaim_space(struct gc *gc, u64 from, u64 end, struct gc_totals survivors);

/* ---- Allocating from a free list (sweep.c) ---- */

/* The first setting of each collector that has a free list. */
#define GC_HEAP_SETTING                                                   \
	{                                                                 \
		.name = "heap", .choices = CHOICES("segfit", "freelist"), \
		.help = "the allocator that keeps the free blocks"        \
	}

void gc_inner(const struct spec *spec, struct spec *inner);
/* Sets *size to the bytes granted. Nil if no free block is large enough. */
gc_ref gc_alloc_block(struct gc *gc, u64 *size);
void gc_free_object(struct gc *gc, gc_ref ref);
void gc_start_sweep(struct gc *gc);
/* Sweeps until it is done, and returns true; or until gc->work reaches `until`. */
bool gc_sweep(struct gc *gc, u64 until);

/* ---- Marking (reversal.c, tricolour.c) ---- */

void gc_mark_by_reversal(struct gc *gc);

void gc_start_marking(struct gc *gc);
void gc_shade(struct gc *gc, gc_ref ref);
/* Marks until it is done, and returns true; or until gc->work reaches `until`. */
bool gc_mark(struct gc *gc, u64 until);

/* ---- Moving (evacuate.c, slide.c). Each returns the end of the objects that it moved. ---- */

/* Empties the space [from, mutator.top) into the one at `to`. `others` sums up the rest. */
u64 gc_evacuate(struct gc *gc, u64 from, u64 to, struct gc_totals others);
/* Slides the marked objects down to offset 0, and reclaims the others. */
u64 gc_slide(struct gc *gc);

/* ---- A collector as an allocator (gc.c, mutator.c, walk.c, check.c) ---- */

u64 gc_max_size(const struct spec *spec);
u64 gc_state_bytes(const struct spec *spec, u64 size);
int gc_setup(struct heap *heap);
void gc_teardown(struct heap *heap);
void gc_request(struct heap *heap, const struct alloclab_request *request,
		struct alloclab_result *result);
void gc_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void gc_gaps(struct heap *heap, struct gaps *gaps);
walk_step gc_walk_free, gc_walk_bitmap, gc_walk_edges;
void gc_stats(struct heap *heap, struct alloclab_stats *stats);
const char *gc_check(struct heap *heap);

#define GC_OPERATIONS                                                                             \
	.max_size = gc_max_size, .state_bytes = gc_state_bytes, .setup = gc_setup,                \
	.teardown = gc_teardown, .request = gc_request, .extent = gc_extent, .gaps = gc_gaps,     \
	.walk[ALLOCLAB_WALK_FREELIST] = gc_walk_free,                                             \
	.walk[ALLOCLAB_WALK_BITMAP] = gc_walk_bitmap, .walk[ALLOCLAB_WALK_EDGES] = gc_walk_edges, \
	.trim = gc_trim_roots, .stats = gc_stats, .check = gc_check

#endif
