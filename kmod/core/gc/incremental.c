// SPDX-License-Identifier: GPL-2.0
/*
 * Incremental mark and sweep: the same work, in short steps between the program's own requests.
 *
 *   idle --half of the free bytes are used--> mark --no grey is left--> sweep --> idle
 *
 * The program runs while the marking is half done. It could put a white object in a black one,
 * which will not be scanned again, and then cut every other path to it:
 *
 *   [black]    [grey] -> [white]      becomes      [black] -> [white]    [grey]
 *
 * So the write barrier shades whatever is stored (Dijkstra). It covers the roots as well, so they
 * too are scanned a few at a time, and marking needs no long last step to look at them again.
 *
 * Invariants: while marking, no black object refers to a white one. While sweeping, a white object
 * ahead of the sweep is garbage. To keep both, new objects are allocated black, unless the sweep
 * has already passed their place.
 *
 * Costs: `new` waits for at most `budget`, unless the heap fills before the cycle ends. In return
 * each store is tested, cycles start early, and an object that dies after it was marked is floating
 * garbage, which only the next cycle frees.
 */
#include "core/gc/gc.h"

enum { HEAP, BUDGET, BACKGROUND };

/* Even the smallest heap's cycle takes about this many steps, so that it can be watched. */
#define LEAST_STEPS 8

struct incremental {
	struct gc gc;
	u64 start_at; /* the next cycle starts once this many bytes are used */

	/* This cycle's pace: `quantum` units of work fall due with each `interval` bytes. */
	u64 quantum;
	u64 interval;
	u64 allocated; /* bytes, since it started */
	u64 done;      /* units of work */

	/* Apart from the state, whose size is reported and must be the same in both homes. */
	struct env_worker *worker;
};

static struct incremental *pacing(struct gc *gc)
{
	return container_of(gc, struct incremental, gc);
}

static u64 budget(const struct gc *gc)
{
	return gc->heap->spec.value[BUDGET];
}

static u64 free_bytes(const struct gc *gc)
{
	return gc->heap->size - gc_used(gc);
}

static bool in_cycle(const struct gc *gc)
{
	return gc->phase != ALLOCLAB_PHASE_IDLE;
}

/* ---- Keeping the invariants while the program runs ---- */

static void write_barrier(struct gc *gc, gc_ref holder, gc_ref *edge, gc_ref old)
{
	if (gc->phase == ALLOCLAB_PHASE_MARK)
		gc_shade(gc, *edge);
}

/* Behind the sweep it stays white, since nothing would clear its mark before the next cycle. */
static void post_allocate(struct gc *gc, gc_ref ref)
{
	if (gc->phase == ALLOCLAB_PHASE_MARK || gc_is_unswept_garbage(gc, ref)) {
		bitset_add(&gc->marks, ref);
		gc_colour_event(gc, ref, ALLOCLAB_BLACK);
	}
}

/* ---- The cycle ---- */

/* At worst every object is live and holds only slots. Each is marked once, and swept once. */
static u64 most_work(const struct gc *gc)
{
	const struct gc_totals *used = &gc->mutator.used;

	return gc->mutator.root_count + used->requested / sizeof(gc_ref) + 2 * used->objects;
}

/* Sets a pace that ends the cycle by the time half of the free bytes are gone. */
static void start_cycle(struct gc *gc)
{
	struct incremental *pace = pacing(gc);
	u64 headroom = free_bytes(gc) / 2;
	u64 work = most_work(gc) + headroom / gc_object_size(0, 0); /* new objects are swept too */

	pace->quantum = min(budget(gc), work / LEAST_STEPS + 1);
	pace->interval = max_t(u64, headroom / (work / pace->quantum + 1), 1);
	pace->allocated = 0;
	pace->done = 0;
	gc_start_marking(gc);
	gc_enter_phase(gc, ALLOCLAB_PHASE_MARK);
	if (pace->worker)
		env_worker_wake(pace->worker);
}

static void plan_cycle(struct gc *gc)
{
	pacing(gc)->start_at = gc_used(gc) + free_bytes(gc) / 2;
}

/* Does that much of the cycle under way, or what is left of it. */
static void advance(struct gc *gc, u64 work)
{
	u64 before = gc->work;
	u64 until = before + min(work, U64_MAX - before);

	lock_assert_held(&gc->heap->arena->lock);
	if (gc->phase == ALLOCLAB_PHASE_MARK && gc_mark(gc, until))
		gc_start_sweep(gc);
	if (gc->phase == ALLOCLAB_PHASE_SWEEP && gc_sweep(gc, until)) {
		gc_finish(gc, gc_used(gc) - pacing(gc)->allocated);
		plan_cycle(gc);
	}
	pacing(gc)->done += gc->work - before;
}

static void step(struct gc *gc, u64 work)
{
	gc_pause(gc);
	if (!in_cycle(gc))
		start_cycle(gc);
	advance(gc, work);
}

/* A cycle under way may have marked what has since died, so a fresh one follows it. */
static void collect(struct gc *gc)
{
	if (in_cycle(gc))
		step(gc, U64_MAX);
	step(gc, U64_MAX);
}

/* ---- Pacing: each allocation pays for some of the cycle ---- */

/* A request pays for one step at most, so large objects need an earlier start. */
static bool time_to_start(struct gc *gc, u64 size)
{
	return gc_used(gc) + size > pacing(gc)->start_at ||
	       most_work(gc) / budget(gc) > free_bytes(gc) / 2 / size;
}

/* Takes a step if the cycle is behind its pace. A background thread usually keeps it ahead. */
static void keep_pace(struct gc *gc, u64 size)
{
	struct incremental *pace = pacing(gc);
	u64 due;

	if (!in_cycle(gc)) {
		if (!time_to_start(gc, size))
			return;
		start_cycle(gc);
	}
	due = (pace->allocated + size) / pace->interval * pace->quantum;
	if (due > pace->done)
		step(gc, min(due - pace->done, budget(gc)));
}

static gc_ref allocate(struct gc *gc, u64 *size)
{
	gc_ref ref;

	keep_pace(gc, *size);
	/* Even in a full heap the sweep is lazy: it goes only as far as this request needs. */
	while (!(ref = gc_alloc_block(gc, size)) && in_cycle(gc))
		step(gc, pacing(gc)->quantum);
	if (!ref) {
		collect(gc);
		ref = gc_alloc_block(gc, size);
	}
	if (ref)
		pacing(gc)->allocated += *size;
	return ref;
}

/* ---- With background=on a thread takes the steps, and the arena's lock for each ---- */

static bool background_step(void *arg)
{
	struct gc *gc = arg;
	struct arena_lock *lock = &gc->heap->arena->lock;
	bool more;

	lock_at_length(lock);
	gc_note_peak(gc);
	gc->work = 0;
	advance(gc, budget(gc));
	gc_counts(gc)->total_work += gc->work;
	more = in_cycle(gc);
	unlock_at_length(lock);
	return more;
}

static int setup(struct gc *gc)
{
	struct incremental *pace = pacing(gc);

	plan_cycle(gc);
	if (!gc->heap->spec.value[BACKGROUND])
		return 0;
	gc->heap->arena->lock.shared = true;
	pace->worker = env_alloc(sizeof(*pace->worker));
	return pace->worker ? env_worker_start(pace->worker, background_step, gc) : -ENOMEM;
}

static void teardown(struct gc *gc)
{
	struct env_worker *worker = pacing(gc)->worker;

	if (!worker)
		return;
	env_worker_stop(worker);
	env_free(worker, sizeof(*worker));
}

/* ---- Checking ---- */

static void check_not_white(struct gc *gc, gc_ref *edge, void *broken)
{
	if (gc_colour(gc, *edge) == ALLOCLAB_WHITE)
		*(const char **)broken = "an edge that was scanned leads to a white object";
}

static const char *check(struct gc *gc)
{
	const char *broken = NULL;
	struct gc_edges edges;

	if (gc->phase != ALLOCLAB_PHASE_MARK)
		return NULL;
	if (gc->scanning && gc_colour(gc, gc->scanning) == ALLOCLAB_WHITE)
		return "a white object is being scanned";
	edges = gc_edges(gc, gc->scanning);
	for (u32 i = 0; i < min(gc->scanned, edges.count); i++, gc_work(gc, 1))
		if (edges.edge[i])
			check_not_white(gc, edges.edge + i, &broken);
	if (gc->scanning)
		gc_visit(gc, GC_NIL, check_not_white, &broken);
	gc_for_each(gc, ref, &gc->marks)
		if (gc_colour(gc, ref) == ALLOCLAB_BLACK)
			gc_visit(gc, ref, check_not_white, &broken);
	return broken;
}

static const struct setting settings[] = {
	[HEAP] = GC_HEAP_SETTING,
	[BUDGET] = { .name = "budget",
		     .help = "the most work in one step",
		     .least = 1,
		     .most = 1 << 30,
		     .preset = 1000 },
	[BACKGROUND] = { .name = "background",
			 .help = "let a thread take the steps",
			 .choices = OFF_ON },
	{ 0 },
};

const struct collector incremental_collector = {
	.allocator = {
		.name = "incremental",
		.summary = "marks and sweeps in short steps, behind a write barrier",
		.settings = settings,
		.inner = gc_inner,
		GC_OPERATIONS,
	},
	.state_size = sizeof(struct incremental),
	.sets = GC_MARKS | GC_GREYS,
	.is_incremental = true,
	.allocate = allocate,
	.collect = collect,
	.setup = setup,
	.teardown = teardown,
	.post_allocate = post_allocate,
	.write_barrier = write_barrier,
	.step = step,
	.check = check,
};
