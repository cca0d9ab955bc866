// SPDX-License-Identifier: GPL-2.0
/*
 * Generations: most objects die young, so collect the young ones often and the old ones seldom.
 *
 *   |  old objects  |   reserve   |  nursery: young objects | free  |
 *                   ^ old.granted ^ boundary                ^ top
 *
 * A minor collection copies the nursery's survivors to the end of the old space, which promotes
 * them. It does not trace the old objects, so the write barrier must remember each old slot that is
 * given a young one. A major collection marks and compacts the whole heap. After either, the
 * nursery is the upper half of what is free (Appel), unless the SPEC limits it: the larger it is,
 * the longer young objects have in which to die.
 *
 * Invariants: every edge from old to young is remembered. The reserve is no smaller than the
 * nursery, so promotion cannot fail.
 *
 * Costs: allocation is an addition, a store is a comparison, and a minor collection's work is its
 * survivors. Objects that live just long enough to be promoted are the bad case: they are copied,
 * and then they and all that they refer to stay until a major collection.
 */
#include "core/gc/gc.h"

enum { NURSERY };

struct generational {
	struct gc gc;
	struct gc_totals old; /* there are no gaps, so old.granted is where they end */
	u64 major_at;	      /* once the old space is this large, the next collection is major */
};

static struct generational *generations(struct gc *gc)
{
	return container_of(gc, struct generational, gc);
}

static u64 free_bytes(const struct gc *gc)
{
	return gc_end(gc) - gc_used(gc);
}

/* Calls every object old, and starts an empty nursery. */
static void start_nursery(struct gc *gc)
{
	u64 size = ALIGN_DOWN(min(free_bytes(gc) / 2, gc->heap->spec.value[NURSERY]), GC_GRANULE);

	generations(gc)->old = gc->mutator.used;
	gc->boundary = gc_end(gc) - size;
	gc->mutator.young = gc_ref_at(gc->boundary);
	gc_set_bump_region(gc, gc->boundary, gc_end(gc));
}

/* Lets promotion take two thirds of what is free. Beyond that, minor collections come too often. */
static void plan_major(struct gc *gc)
{
	generations(gc)->major_at = gc_end(gc) - free_bytes(gc) / 3;
}

static int setup(struct gc *gc)
{
	start_nursery(gc);
	plan_major(gc);
	return 0;
}

static void collect_minor(struct gc *gc)
{
	struct gc_totals old = generations(gc)->old;

	gc_pause(gc);
	gc_enter_phase(gc, ALLOCLAB_PHASE_MINOR);
	gc_evacuate(gc, gc->boundary, old.granted, old);
	start_nursery(gc);
	/* It cannot tell which old objects are live, so only the survivors count as found. */
	gc_finish(gc, gc_used(gc) - old.granted);
}

static void collect_major(struct gc *gc)
{
	gc_pause(gc);
	gc_mark_by_reversal(gc);
	gc_slide(gc);
	gc_clear(gc, &gc->remembered, 0, gc->remembered.bits);
	start_nursery(gc);
	plan_major(gc);
	gc_finish(gc, gc_used(gc));
}

/* A minor collection will do, unless a major one is due or fewer than `size` bytes come free. */
static void empty_nursery(struct gc *gc, u64 size)
{
	bool major = generations(gc)->old.granted > generations(gc)->major_at;

	if (!major && gc->mutator.top > gc->boundary)
		collect_minor(gc);
	if (major || size > free_bytes(gc))
		collect_major(gc);
}

static gc_ref allocate(struct gc *gc, u64 *size)
{
	gc_ref ref = gc_try_bump(gc, *size);

	if (ref)
		return ref;
	empty_nursery(gc, *size);
	ref = gc_try_bump(gc, *size);
	if (ref || *size > free_bytes(gc))
		return ref;
	/* It is too large even for an empty nursery, so it goes straight to the old space. */
	return gc_ref_at(generations(gc)->old.granted);
}

/* An object that went straight to the old space has eaten into the reserve. */
static void post_allocate(struct gc *gc, gc_ref ref)
{
	if (ref < gc->mutator.young)
		start_nursery(gc);
}

/* The set holds slots, not objects, so one store into a large array does not cost a scan of it. */
static void write_barrier(struct gc *gc, gc_ref holder, gc_ref *edge, gc_ref old)
{
	if (holder && gc_is_old_to_young(&gc->mutator, holder, *edge))
		bitset_add(&gc->remembered, gc_slot_number(gc, edge));
}

/* A minor collection is the smallest piece of work that there is. */
static void step(struct gc *gc, u64 work)
{
	collect_minor(gc);
}

static const char *check(struct gc *gc)
{
	struct gc_totals old = { 0 };
	u64 remembered = 0;

	if (generations(gc)->old.granted + (gc_end(gc) - gc->boundary) > gc->boundary)
		return "the reserve is smaller than the nursery";
	gc_for_each(gc, ref, &gc->starts) {
		const struct gc_object *object = object_at(gc, ref);

		if (ref >= gc->mutator.young)
			break;
		if (gc_offset(ref) != old.granted)
			return "there is a gap between old objects";
		gc_totals_add(&old, object, gc_size_of(object));
		/* A slot stays remembered until the next collection, whatever it holds by then. */
		for (u32 i = 0; i < object->refs; i++, gc_work(gc, 1)) {
			if (bitset_has(&gc->remembered, gc_slot_number(gc, &object->slot[i])))
				remembered++;
			else if (object->slot[i] >= gc->mutator.young)
				return "an edge from old to young is not remembered";
		}
	}
	if (memcmp(&old, &generations(gc)->old, sizeof(old)))
		return "the old objects do not add up to their counts";
	if (gc->mutator.top - gc->boundary != gc_used(gc) - old.granted)
		return "there is a gap between young objects";
	if (bitset_count(&gc->remembered) != remembered)
		return "what is remembered is not a slot of an old object";
	return NULL;
}

static const struct setting settings[] = {
	[NURSERY] = { .name = "nursery",
		      .help = "the most bytes that the nursery may have",
		      .least = 16,
		      .most = GC_MAX_ARENA,
		      .preset = SETTING_UNSET,
		      .preset_help = "half of the free space" },
	{ 0 },
};

const struct collector generational_collector = {
	.allocator = {
		.name = "generational",
		.summary = "collects a nursery often, and the old objects seldom",
		.settings = settings,
		GC_OPERATIONS,
	},
	.state_size = sizeof(struct generational),
	.sets = GC_MARKS | GC_REMEMBERED,
	.allocate = allocate,
	.collect = collect_major,
	.setup = setup,
	.post_allocate = post_allocate,
	.write_barrier = write_barrier,
	.step = step,
	.check = check,
};
