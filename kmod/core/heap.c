// SPDX-License-Identifier: GPL-2.0
/* Stacks of heaps: making them, and the questions that pass down through them. */
#include "core/heap.h"

static const struct allocator *top_of(const struct spec *spec)
{
	if (spec->value[SPEC_GUARD])
		return &guard_layer;
	if (spec->value[SPEC_PERCPU])
		return &percpu_layer;
	return spec->allocator;
}

/* Turns a spec into that of the heap beneath, if there is one. */
static bool step_down(struct spec *spec)
{
	const struct allocator *ops = top_of(spec);
	struct spec outer = *spec;

	if (ops->inner)
		ops->inner(&outer, spec);
	return ops->inner != NULL;
}

static u64 heap_bytes(const struct spec *spec, u64 size)
{
	return sizeof(struct heap) + top_of(spec)->state_bytes(spec, size);
}

int heap_create(struct arena *arena, const struct spec *spec, struct heap **made)
{
	struct heap *heap = env_alloc(heap_bytes(spec, arena->size));
	struct spec inner = *spec;
	int error;

	if (!heap)
		return -ENOMEM;
	heap->arena = arena;
	heap->memory = arena->memory;
	heap->size = arena->size;
	heap->spec = *spec;
	error = step_down(&inner) ? heap_create(arena, &inner, &heap->inner) : 0;
	if (!error) {
		heap->ops = top_of(spec);
		error = heap->ops->setup ? heap->ops->setup(heap) : 0;
	}
	if (error)
		heap_destroy(heap);
	else
		*made = heap;
	return error;
}

void heap_destroy(struct heap *heap)
{
	while (heap) {
		struct heap *inner = heap->inner;

		if (heap->ops && heap->ops->teardown)
			heap->ops->teardown(heap);
		env_free(heap, heap_bytes(&heap->spec, heap->size));
		heap = inner;
	}
}

u64 heap_metadata_bytes(const struct spec *spec, u64 size)
{
	struct spec level = *spec;
	u64 bytes = 0;

	do {
		const struct allocator *ops = top_of(&level);

		bytes += ops->state_bytes(&level, size);
		bytes += ops->extra_bytes ? ops->extra_bytes(&level, size) : 0;
	} while (step_down(&level));
	return bytes;
}

u64 heap_max_size(const struct spec *spec)
{
	struct spec level = *spec;
	u64 size = ALLOCLAB_MAX_ARENA;

	do {
		if (top_of(&level)->max_size)
			size = min(size, top_of(&level)->max_size(&level));
	} while (step_down(&level));
	return size;
}

/* From the bottom up: each heap's check relies on those beneath it being whole. */
const char *heap_check(struct heap *heap)
{
	const char *broken = heap->inner ? heap_check(heap->inner) : NULL;

	return broken || !heap->ops->check ? broken : heap->ops->check(heap);
}

void heap_gaps(struct heap *heap, struct gaps *gaps)
{
	*gaps = (struct gaps){ 0 };
	while (heap && !heap->ops->gaps)
		heap = heap->inner;
	if (heap)
		heap->ops->gaps(heap, gaps);
}

u64 heap_reach(struct heap *heap)
{
	while (heap->inner)
		heap = heap->inner;
	return heap->ops->reach ? heap->ops->reach(heap) : heap->arena->stats.highest_byte;
}

u64 heap_needs(struct heap *heap, u64 size)
{
	size = ALIGN(size, heap->spec.value[SPEC_ALIGN]);
	return heap->ops->needs ? heap->ops->needs(heap, size) : size;
}

bool heap_walk(struct heap *heap, u32 kind, u64 *cursor, union alloclab_record *record)
{
	while (heap && !heap->ops->walk[kind])
		heap = heap->inner;
	return heap && heap->ops->walk[kind](heap, cursor, record);
}

bool heap_walk_then_inner(struct heap *heap, walk_step *own, u32 kind, u32 flag, u64 *cursor,
			  union alloclab_record *record)
{
	u64 inner_mark = 1ULL << flag;
	bool more;

	if (!(*cursor & inner_mark)) {
		if (own(heap, cursor, record))
			return true;
		*cursor = 0;
		memset(record, 0, sizeof(*record));
	}
	*cursor &= ~inner_mark;
	more = heap_walk(heap->inner, kind, cursor, record);
	*cursor |= inner_mark;
	return more;
}
