// SPDX-License-Identifier: GPL-2.0
/*
 * What every collector keeps beside the heap: its bitmaps, its pauses and its counts.
 *
 *   heap->state   | struct gc | the collector's own | starts | marks | greys | remembered |
 *
 * A collector has only those of the last three that its `sets` names.
 */
#include "core/gc/gc.h"

static const struct collector *collector_of(const struct spec *spec)
{
	return container_of(spec->allocator, const struct collector, allocator);
}

u64 gc_max_size(const struct spec *spec)
{
	return GC_MAX_ARENA;
}

/* Enough for a search that starts after the last granule. */
static u64 ref_bits(u64 size)
{
	return gc_ref_at(size) + 1ULL;
}

static u64 slot_bits(u64 size)
{
	return size / sizeof(gc_ref);
}

u64 gc_state_bytes(const struct spec *spec, u64 size)
{
	const struct collector *collector = collector_of(spec);
	u64 ref_sets = 1 + !!(collector->sets & GC_MARKS) + !!(collector->sets & GC_GREYS);
	u64 bytes = collector->state_size + ref_sets * bitset_bytes(ref_bits(size));

	return collector->sets & GC_REMEMBERED ? bytes + bitset_bytes(slot_bits(size)) : bytes;
}

int gc_setup(struct heap *heap)
{
	const struct collector *collector = collector_of(&heap->spec);
	u64 *words = heap->state + collector->state_size / sizeof(u64);
	struct gc *gc = gc_of(heap);

	gc->heap = heap;
	gc->collector = collector;
	gc->mutator.memory = heap->memory;
	gc->boundary = heap->size;

	words = bitset_init(&gc->starts, words, ref_bits(heap->size));
	if (collector->sets & GC_MARKS)
		words = bitset_init(&gc->marks, words, ref_bits(heap->size));
	if (collector->sets & GC_GREYS)
		words = bitset_init(&gc->greys, words, ref_bits(heap->size));
	if (collector->sets & GC_REMEMBERED)
		bitset_init(&gc->remembered, words, slot_bits(heap->size));
	return collector->setup ? collector->setup(gc) : 0;
}

void gc_teardown(struct heap *heap)
{
	struct gc *gc = gc_of(heap);

	if (gc->collector->teardown)
		gc->collector->teardown(gc);
	env_free(gc->mutator.roots, gc->root_capacity * sizeof(gc_ref));
}

void gc_clear(struct gc *gc, struct bitset *set, u64 from, u64 end)
{
	while ((from = bitset_next(set, from)) < end) {
		bitset_remove_word(set, from / 64, bitmap_word_mask(from, end));
		heap_work(gc->heap, 1);
	}
}

/* ---- Pauses and phases ---- */

void gc_pause(struct gc *gc)
{
	lock_assert_held(&gc->heap->arena->lock);
	if (gc->paused)
		return;
	gc_note_peak(gc);
	gc->paused = true;
	gc->work = 0;
	gc->paused_at_ns = ktime_get_ns();
}

void gc_resume(struct gc *gc)
{
	struct alloclab_stats *counts = gc_counts(gc);
	u64 ns = ktime_get_ns() - gc->paused_at_ns;

	gc->paused = false;
	counts->total_work += gc->work;
	counts->total_pause_work += gc->work;
	counts->max_pause_work = max(counts->max_pause_work, gc->work);
	counts->total_pause_ns += ns;
	counts->max_pause_ns = max(counts->max_pause_ns, ns);
	gc_event(gc, PAUSE, .size = gc->work, .other = ns);
}

void gc_enter_phase(struct gc *gc, enum alloclab_phase phase)
{
	gc->phase = phase;
	gc_event(gc, PHASE, .detail = phase);
}

void gc_finish(struct gc *gc, u64 live)
{
	struct alloclab_stats *counts = gc_counts(gc);

	counts->collections++;
	counts->resident_bytes = max(counts->resident_bytes, live);
	gc_enter_phase(gc, ALLOCLAB_PHASE_IDLE);
}

/* ---- Counts. The mutator keeps only its totals, and the rest is worked out from those. ---- */

void gc_count_survivors(struct gc *gc, struct gc_totals survivors)
{
	gc_counts(gc)->freed_objects += gc->mutator.used.objects - survivors.objects;
	gc_counts(gc)->bytes_reclaimed += gc_used(gc) - survivors.granted;
	gc->mutator.used = survivors;
}

static struct alloclab_usage usage(struct gc *gc)
{
	struct gaps gaps = { 0 };

	/* Bump allocation leaves no gaps. */
	if (gc->heap->inner)
		heap_gaps(gc->heap->inner, &gaps);
	return (struct alloclab_usage){ .requested_bytes = gc->mutator.used.requested,
					.granted_bytes = gc_used(gc),
					.free_bytes = gaps.free_bytes,
					.largest_free = gaps.largest };
}

void gc_note_peak(struct gc *gc)
{
	struct alloclab_stats *counts = gc_counts(gc);

	if (gc->starts_end < gc->mutator.top)
		count_reach(gc->heap, gc->mutator.top);
	if (gc->mutator.used.requested > counts->peak_live_bytes) {
		counts->peak_live_bytes = gc->mutator.used.requested;
		counts->at_peak = usage(gc);
	}
}

void gc_stats(struct heap *heap, struct alloclab_stats *stats)
{
	struct gc *gc = gc_of(heap);
	const struct alloclab_stats *counts = gc_counts(gc);

	gc_note_peak(gc);
	stats->highest_byte = counts->highest_byte;
	stats->peak_live_bytes = counts->peak_live_bytes;
	stats->at_peak = counts->at_peak;
	stats->now = usage(gc);
	stats->live_objects = gc->mutator.used.objects;
	stats->live_blocks = stats->live_objects;
	stats->allocs = stats->live_objects + stats->freed_objects;
	stats->words_copied = stats->bytes_copied / GC_GRANULE;
	if (gc->collector->stats)
		gc->collector->stats(gc, stats);
}
