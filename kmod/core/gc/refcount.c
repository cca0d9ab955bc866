// SPDX-License-Identifier: GPL-2.0
/*
 * Reference counting (Collins): each object counts the edges that lead to it, and dies at zero.
 *
 *   p -> [A 1] -> [B 2] <- q          [C 1] <-> [D 1]
 *   p = nil frees A, and B has 1      no root reaches this ring, yet no count is zero
 *
 * With cycles=on, a trace from the roots frees such rings: when the heap is full, and on `collect`.
 *
 * Invariant: an object's `word` is the number of roots and slots that hold it, and is not zero.
 *
 * Costs: memory comes back at once, however full the heap is. But every assignment changes two
 * counts, and the one that drops a large structure waits while all of it is freed.
 */
#include "core/gc/gc.h"

enum { HEAP, CYCLES };

struct refcount {
	struct gc gc;
	struct gc_totals leaked;
	bool may_have_leaked; /* a count has fallen, but not to zero, since `leaked` was found */
};

static struct refcount *counting(struct gc *gc)
{
	return container_of(gc, struct refcount, gc);
}

static u32 change_count(struct gc *gc, gc_ref ref, int change)
{
	u32 count = object_at(gc, ref)->word += change;

	gc_event(gc, COUNT, .offset = gc_offset(ref), .other = count);
	return count;
}

/* A dead object needs no count, so its `word` links it into the list of those to be freed. */
static void decrement(struct gc *gc, gc_ref *edge, void *arg)
{
	gc_ref *dead = arg;

	if (change_count(gc, *edge, -1)) {
		counting(gc)->may_have_leaked = true;
		return;
	}
	object_at(gc, *edge)->word = *dead;
	*dead = *edge;
}

/* A loop where the textbook recurses: a long list must not take a long stack. */
static void free_dead(struct gc *gc, gc_ref dead)
{
	gc_pause(gc);
	while (dead) {
		gc_ref ref = dead;

		dead = object_at(gc, ref)->word;
		gc_work(gc, 1);
		gc_visit(gc, ref, decrement, &dead);
		gc_free_object(gc, ref);
	}
}

/* Up before down: the other way round, `p = p` or `p = p.next` could free the new target. */
static void write_barrier(struct gc *gc, gc_ref holder, gc_ref *edge, gc_ref old)
{
	gc_ref dead = GC_NIL;

	gc_counts(gc)->total_work += !!*edge + !!old;
	if (*edge)
		change_count(gc, *edge, 1);
	if (old)
		decrement(gc, &old, &dead);
	if (dead)
		free_dead(gc, dead);
}

/* ---- Cycles ---- */

static void mark_reachable(struct gc *gc)
{
	gc_start_marking(gc);
	gc_mark(gc, U64_MAX);
}

static void decrement_if_live(struct gc *gc, gc_ref *edge, void *arg)
{
	if (gc_is_marked(gc, *edge))
		change_count(gc, *edge, -1);
}

static void collect(struct gc *gc)
{
	if (!gc->heap->spec.value[CYCLES])
		return;
	gc_pause(gc);
	gc_enter_phase(gc, ALLOCLAB_PHASE_MARK);
	mark_reachable(gc);

	/* The garbage's edges are about to go, so the survivors must stop counting them. */
	gc_start_sweep(gc);
	gc_for_each(gc, ref, &gc->starts)
		if (!gc_is_marked(gc, ref))
			gc_visit(gc, ref, decrement_if_live, NULL);
	gc_sweep(gc, U64_MAX);
	gc_finish(gc, gc_used(gc));
}

static gc_ref allocate(struct gc *gc, u64 *size)
{
	gc_ref ref = gc_alloc_block(gc, size);

	if (ref || !gc->heap->spec.value[CYCLES])
		return ref;
	collect(gc);
	return gc_alloc_block(gc, size);
}

/* ---- Statistics and checking ---- */

/* Counts cannot tell a leak, so this traces. It only observes: no work, and no events. */
static struct gc_totals find_leaks(struct gc *gc)
{
	struct gc_totals leaked = { 0 };

	gc->quiet = true;
	mark_reachable(gc);
	gc->quiet = false;
	gc_for_each(gc, ref, &gc->starts) {
		if (gc_is_marked(gc, ref))
			bitset_remove(&gc->marks, ref);
		else
			gc_totals_add(&leaked, object_at(gc, ref), size_at(gc, ref));
	}
	return leaked;
}

static void stats(struct gc *gc, struct alloclab_stats *stats)
{
	struct refcount *refcount = counting(gc);
	u64 most_used = max(stats->at_peak.granted_bytes, stats->now.granted_bytes);

	/* With cycles=on a dead ring is no leak, but garbage that awaits the next collection. */
	if (refcount->may_have_leaked && !gc->heap->spec.value[CYCLES])
		refcount->leaked = find_leaks(gc);
	refcount->may_have_leaked = false;
	stats->leaked_objects = refcount->leaked.objects;
	/* With no collection to ask, the best guess at what was live is all that was not leaked. */
	if (!stats->collections)
		stats->resident_bytes = most_used - refcount->leaked.granted;
}

static void add_to_count(struct gc *gc, gc_ref *edge, void *change)
{
	object_at(gc, *edge)->word += *(int *)change;
}

/* Takes every edge off its target's count, which must leave zero, and then puts them back. */
static const char *check(struct gc *gc)
{
	const char *broken = NULL;

	gc_for_each(gc, ref, &gc->starts)
		if (!object_at(gc, ref)->word)
			return "an object with a count of zero was not freed";
	gc_visit_all(gc, &gc->starts, add_to_count, &(int){ -1 });
	gc_for_each(gc, ref, &gc->starts)
		if (object_at(gc, ref)->word)
			broken = "a count differs from the number of references";
	gc_visit_all(gc, &gc->starts, add_to_count, &(int){ 1 });
	return broken;
}

static const struct setting settings[] = {
	[HEAP] = GC_HEAP_SETTING,
	[CYCLES] = { .name = "cycles",
		     .help = "trace from the roots when the heap is full, to free cycles",
		     .choices = OFF_ON },
	{ 0 },
};

const struct collector refcount_collector = {
	.allocator = {
		.name = "refcount",
		.summary = "counts references, and frees an object when its last one goes",
		.settings = settings,
		.inner = gc_inner,
		GC_OPERATIONS,
	},
	.state_size = sizeof(struct refcount),
	.sets = GC_MARKS | GC_GREYS,
	.counts_references = true,
	.allocate = allocate,
	.collect = collect,
	.write_barrier = write_barrier,
	.stats = stats,
	.check = check,
};
