// SPDX-License-Identifier: GPL-2.0
/* Runs for the per-CPU caches: neighbouring slots, taken and freed in one step. */
#include "core/alloc/slab.h"

/* A cache can have only a few sizes, so for it a large block is a power of two. */
u64 slab_granted(const struct spec *spec, u64 size)
{
	u32 index = slab_class_index(spec, size);

	if (index > slab_class_index(spec, spec->value[SLAB_THRESHOLD]))
		return roundup_pow_of_two(size);
	return slab_class_size(spec, index);
}

static u64 alloc_large_run(struct heap *inner, const struct alloc_request *request, u64 most,
			   u64 *offset)
{
	struct alloc_request aligned = *request;
	struct block block;

	if (inner->ops->alloc_run)
		return inner->ops->alloc_run(inner, request, most, offset);
	aligned.align = request->size;
	if (heap_alloc(inner, &aligned, &block))
		return 0;
	*offset = block.offset;
	return 1;
}

/* Takes the first partial slab's first free slot, and those that are free in a row after it. */
u64 slab_alloc_run(struct heap *heap, const struct alloc_request *request, u64 most, u64 *offset)
{
	struct slab_cache *cache = slab_cache_of(heap);
	u32 index = slab_class_index(&heap->spec, request->size);
	struct slab_class *class;
	struct slab *slab;
	u64 slot, bit, count;

	if (index >= cache->nr_classes)
		return alloc_large_run(heap->inner, request, most, offset);
	class = &cache->classes[index];
	if (!has_partial(class) && slab_grow(heap, class, request))
		return 0;
	slab = first_partial(cache, class);
	slot = first_free_slot(cache, slab);
	bit = slot_bit(cache, slab, slot);
	most = min(most, class->slots - slot);
	count = find_next_zero_bit(cache->free_slots.level[0], bit + most, bit) - bit;

	clear_slots_free(cache, slab, slot, slot + count);
	*offset = slab_offset(cache, slab) + slot * class->size;
	slab_note_taken(heap, class, slab, count);
	return count;
}

/* A run may cover several slabs, or be of large blocks. */
void slab_free_run(struct heap *heap, u64 size, u64 count, u64 offset)
{
	struct slab_cache *cache = slab_cache_of(heap);
	struct slab_class *class = class_of(cache, slab_at(cache, offset));
	struct heap *inner = heap->inner;

	if (!class && inner->ops->free_run) {
		inner->ops->free_run(inner, size, count, offset);
		return;
	}
	for (u64 done = 1, freed; count; count -= done, offset += done * size) {
		struct slab *slab = slab_at(cache, offset);
		u32 within = offset - slab_offset(cache, slab), slot;

		heap_work(heap, 1);
		if (!class) {
			heap_free(inner, offset, &freed);
			continue;
		}
		slot = within / class->size;
		done = min_t(u64, count, class->slots - slot);
		set_slots_free(cache, slab, slot, slot + done);
		slab_note_freed(heap, class, slab, done);
	}
}
