// SPDX-License-Identifier: GPL-2.0
/* What every collector keeps: its sets, its pauses and its counts. */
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

/* ---- Pauses and phases ---- */

void gc_pause(struct gc *gc)
{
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

/* ---- Counts. The mutator keeps only its tally, and the rest is worked out from that. ---- */

void gc_keep_only(struct gc *gc, struct gc_tally kept)
{
	gc_counts(gc)->freed_objects += gc->mutator.held.objects - kept.objects;
	gc_counts(gc)->bytes_reclaimed += gc->mutator.held.granted - kept.granted;
	gc->mutator.held = kept;
}

static struct alloclab_usage usage(struct gc *gc)
{
	struct gaps gaps = { 0 };

	/* A window leaves no gaps. */
	if (gc->heap->inner)
		heap_gaps(gc->heap->inner, &gaps);
	return (struct alloclab_usage){ .requested_bytes = gc->mutator.held.requested,
					.granted_bytes = gc->mutator.held.granted,
					.free_bytes = gaps.free_bytes,
					.largest_free = gaps.largest };
}

void gc_note_peak(struct gc *gc)
{
	struct alloclab_stats *counts = gc_counts(gc);

	if (gc->indexed < gc->mutator.top)
		count_reach(gc->heap, gc->mutator.top);
	if (gc->mutator.held.requested > counts->peak_live_bytes) {
		counts->peak_live_bytes = gc->mutator.held.requested;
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
	stats->live_objects = gc->mutator.held.objects;
	stats->live_blocks = stats->live_objects;
	stats->allocs = stats->live_objects + stats->freed_objects;
	stats->words_copied = stats->bytes_copied / GC_GRANULE;
	if (gc->collector->stats)
		gc->collector->stats(gc, stats);
}
