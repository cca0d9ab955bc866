// SPDX-License-Identifier: GPL-2.0
/* Looking at a slab heap without changing it: its slots, its lists and bitmaps, and its check. */
#include "core/alloc/slab.h"

/* Bits of a cursor: set once a walk has gone on to the heap beneath; where a class is kept. */
#define INNER_FLAG  56
#define CLASS_SHIFT 40

static u64 free_slots(const struct slab_class *class)
{
	return (u64) class->nr_slabs * class->slots - class->inuse;
}

static void describe_slot(struct slab_cache *cache, const struct slab *slab, u32 slot,
			  struct alloclab_extent *extent)
{
	const struct slab_class *class = class_of(cache, slab);

	extent->offset = slab_offset(cache, slab) + (u64)slot * class->size;
	extent->size = class->size;
	extent->group_kind = ALLOCLAB_GROUP_CLASS;
	extent->group = class->size;
	if (slot == class->slots) {
		extent->size = slab_offset(cache, slab) + slab_size(cache) - extent->offset;
		extent->kind = ALLOCLAB_EXTENT_UNUSABLE;
	} else if (!is_slot_free(cache, slab, slot)) {
		extent->kind = ALLOCLAB_EXTENT_LIVE;
	}
}

void slab_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct slab_cache *cache = slab_cache_of(heap);
	const struct slab *slab = slab_at(cache, offset);
	const struct slab_class *class = class_of(cache, slab);

	if (class)
		describe_slot(cache, slab, (u32)(offset - slab_offset(cache, slab)) / class->size,
			      extent);
	else
		heap->inner->ops->extent(heap->inner, offset, extent);
}

/* Each free slot is a free block, but for those above the last live slot of the topmost slab. */
void slab_gaps(struct heap *heap, struct gaps *gaps)
{
	struct slab_cache *cache = slab_cache_of(heap);
	const struct slab_class *topmost;
	const struct slab *slab;
	u64 above_top = 0;

	heap_gaps(heap->inner, gaps);
	slab = slab_at(cache, gaps->top ? gaps->top - 1 : 0);
	topmost = class_of(cache, slab);
	if (topmost) {
		u64 first = slot_bit(cache, slab, 0), end = first + topmost->slots;

		above_top = end - bitmap_find_back(cache->free_slots.level[0], first, end, false);
		gaps->top = slab_offset(cache, slab) + (topmost->slots - above_top) * topmost->size;
	}
	for (u32 index = 0; index < cache->nr_classes; index++) {
		const struct slab_class *class = &cache->classes[index];
		u64 slots = free_slots(class) - (class == topmost ? above_top : 0);
		u64 remainder = slab_size(cache) % class->size;

		gaps->free_bytes += slots * class->size;
		gaps->slack += (class->nr_slabs - (class == topmost)) * remainder;
		if (slots)
			gaps->largest = max_t(u64, gaps->largest, class->size);
	}
}

/* A class's next free slot in the order that they would be handed out, after bit `last - 1`. */
static bool next_slot_in_class(struct slab_cache *cache, struct slab_class *class, u64 *last,
			       struct alloclab_extent *extent)
{
	u64 link = class->partial, from = *last;

	if (*last > cache->free_slots.bits)
		return false;
	if (*last)
		link = (*last - 1) * SMALLEST_CLASS >> cache->shift;
	while (link != NO_SLAB && class_of(cache, &cache->slabs[link]) == class) {
		const struct slab *slab = &cache->slabs[link];
		u64 first = slot_bit(cache, slab, 0), end = first + class->slots;
		u64 bit = find_next_bit(cache->free_slots.level[0], end, max(from, first));

		if (bit < end) {
			describe_slot(cache, slab, bit - first, extent);
			*last = bit + 1;
			return true;
		}
		link = slab->next;
		from = 0;
	}
	return false;
}

/* The cursor holds a class, and the last slot's bit plus one. */
static bool next_free_slot(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct slab_cache *cache = slab_cache_of(heap);
	u64 last = *cursor & GENMASK_ULL(CLASS_SHIFT - 1, 0);

	for (u64 index = *cursor >> CLASS_SHIFT; index < cache->nr_classes; index++, last = 0) {
		struct slab_class *class = &cache->classes[index];

		if (next_slot_in_class(cache, class, &last, &record->extent)) {
			*cursor = index << CLASS_SHIFT | last;
			return true;
		}
	}
	return false;
}

bool slab_next_free(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	return heap_walk_then_inner(heap, next_free_slot, ALLOCLAB_WALK_FREELIST, INNER_FLAG,
				    cursor, record);
}

/* The cursor is an offset. Slabs come in address order. */
bool slab_next_bits(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct slab_cache *cache = slab_cache_of(heap);
	struct alloclab_bits *bits = &record->bits;
	struct alloclab_extent extent;
	const struct slab *slab;
	u64 slot;

	if (*cursor >= heap->size)
		return false;
	extent = heap_extent(heap, *cursor);
	*cursor = extent.offset + extent.size;
	slab = slab_at(cache, extent.offset);
	if (!class_of(cache, slab) || extent.kind == ALLOCLAB_EXTENT_UNUSABLE)
		return true;
	slot = (extent.offset - slab_offset(cache, slab)) / extent.size;
	bits->offset = extent.offset;
	bits->unit = extent.size;
	bits->group_kind = ALLOCLAB_GROUP_CLASS;
	bits->group = extent.size;
	bits->count = min_t(u64, 64, class_of(cache, slab)->slots - slot);
	for (u32 i = 0; i < bits->count; i++)
		if (!is_slot_free(cache, slab, slot + i))
			bits->bits |= 1ULL << i;
	*cursor = bits->offset + bits->count * bits->unit;
	return true;
}

static bool next_class(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct slab_cache *cache = slab_cache_of(heap);
	const struct slab_class *class;

	if (*cursor >= cache->nr_classes)
		return false;
	class = &cache->classes[(*cursor)++];
	record->group = (struct alloclab_group){
		.group_kind = ALLOCLAB_GROUP_CLASS,
		.group = class->size,
		.block_size = class->size,
		.free_blocks = free_slots(class),
		.live_blocks = class->inuse,
		.slabs = class->nr_slabs,
		.empty_slabs = class->nr_empty,
		.slab_size = slab_size(cache),
	};
	return true;
}

bool slab_next_group(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	return heap_walk_then_inner(heap, next_class, ALLOCLAB_WALK_GROUPS, INNER_FLAG, cursor,
				    record);
}

/* ---- The check ---- */

struct slab_counts {
	u64 partial; /* this and the next: the slabs found, less those that a class has claimed */
	u64 full;
	u64 free_slots;
	bool miscounted; /* a class's free slots are not those on its list */
};

static const char *check_slab(struct heap *heap, const struct slab *slab,
			      struct slab_counts *counts)
{
	struct slab_cache *cache = slab_cache_of(heap);
	struct alloclab_extent block = heap_extent(heap->inner, slab_offset(cache, slab));
	const struct slab_class *class;
	u64 free = 0;

	if (slab->class >= cache->nr_classes)
		return "slab: a slab is of no class";
	if (block.kind != ALLOCLAB_EXTENT_LIVE || block.offset != slab_offset(cache, slab) ||
	    block.size < slab_size(cache))
		return "slab: a slab is not a live block of the heap beneath";
	class = class_of(cache, slab);
	for (u32 slot = 0; slot < class->slots; slot++)
		free += is_slot_free(cache, slab, slot);
	if (class->slots - free != slab->inuse)
		return "slab: a slab's count of live slots differs from its bitmap";
	counts->partial += free != 0;
	counts->full += free == 0;
	counts->free_slots += free;
	return NULL;
}

static const char *check_class(struct heap *heap, struct slab_class *class,
			       struct slab_counts *counts)
{
	struct slab_cache *cache = slab_cache_of(heap);
	u64 partial = 0, empty = 0, free = 0;

	for (u32 prev = NO_SLAB, link = class->partial; link != NO_SLAB;
	     link = cache->slabs[link].next) {
		const struct slab *slab = &cache->slabs[link];

		if (link >= heap->size >> cache->shift || slab->prev != prev ||
		    class_of(cache, slab) != class || slab->inuse == class->slots)
			return "slab: a partial list holds what it should not";
		partial++;
		empty += !slab->inuse;
		free += class->slots - slab->inuse;
		prev = link;
		cond_resched();
	}
	if (empty != class->nr_empty)
		return "slab: a class's count of empty slabs is wrong";
	if (empty > heap->spec.value[SLAB_KEEP])
		return "slab: a class has more empty slabs than it may keep";
	counts->partial -= partial;
	counts->full -= class->nr_slabs - partial;
	counts->miscounted |= free != free_slots(class);
	return NULL;
}

const char *slab_check(struct heap *heap)
{
	struct slab_cache *cache = slab_cache_of(heap);
	struct slab_counts counts = { 0 };
	const char *broken = NULL;

	for (u64 offset = 0; (offset = next_reached(heap, offset)) < heap->size && !broken;
	     offset += slab_size(cache), cond_resched())
		if (slab_at(cache, offset)->is_slab)
			broken = check_slab(heap, slab_at(cache, offset), &counts);
	for (u32 index = 0; index < cache->nr_classes && !broken; index++)
		broken = check_class(heap, &cache->classes[index], &counts);
	if (broken)
		return broken;
	if (counts.partial)
		return "slab: a slab with a free slot is on no partial list";
	if (counts.full || counts.miscounted)
		return "slab: a class's counts differ from its slabs'";
	if (bitset_count(&cache->free_slots) != counts.free_slots)
		return "slab: the set of free slots differs from the slabs'";
	return NULL;
}
