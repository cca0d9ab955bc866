// SPDX-License-Identifier: GPL-2.0
/* Looking at a slab heap without changing it: its slots, its lists and bitmaps, and its check. */
#include "core/alloc/slab.h"

/* Bits of a cursor: set once a walk has gone on to the heap beneath; where a class is kept. */
#define INNER_FLAG  56
#define CLASS_SHIFT 40

static u64 free_slots(const struct slab_class *class)
{
	u64 slabs = class->slabs;

	return slabs * class->slots - class->live;
}

static void describe_slot(struct slabs *slabs, u64 page, u32 slot, struct alloclab_extent *extent)
{
	const struct slab_class *class = class_at(slabs, page);

	extent->offset = page_offset(slabs, page) + (u64)slot * class->size;
	extent->size = class->size;
	extent->group_kind = ALLOCLAB_GROUP_CLASS;
	extent->group = class->size;
	if (slot == class->slots) {
		extent->size = page_offset(slabs, page + 1) - extent->offset;
		extent->kind = ALLOCLAB_EXTENT_UNUSABLE;
	} else if (!bitset_has(&slabs->free, first_bit(slabs, page) + slot)) {
		extent->kind = ALLOCLAB_EXTENT_LIVE;
	}
}

void slab_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent)
{
	struct slabs *slabs = slabs_of(heap);
	u64 page = offset >> slabs->shift;
	const struct slab_class *class = class_at(slabs, page);

	if (class)
		describe_slot(slabs, page, (u32)(offset - page_offset(slabs, page)) / class->size,
			      extent);
	else
		heap->inner->ops->extent(heap->inner, offset, extent);
}

/* Each free slot is a free block, but for those above the last live slot of the topmost slab. */
void slab_gaps(struct heap *heap, struct gaps *gaps)
{
	struct slabs *slabs = slabs_of(heap);
	const struct slab_class *topmost;
	u64 page, above_top = 0;

	heap_gaps(heap->inner, gaps);
	page = gaps->top ? (gaps->top - 1) >> slabs->shift : 0;
	topmost = class_at(slabs, page);
	if (topmost) {
		u64 first = first_bit(slabs, page), end = first + topmost->slots;

		above_top = end - bitmap_find_back(slabs->free.level[0], first, end, false);
		gaps->top = page_offset(slabs, page) + (topmost->slots - above_top) * topmost->size;
	}
	for (u32 index = 0; index < slabs->classes; index++) {
		const struct slab_class *class = &slabs->class[index];
		u64 slots = free_slots(class) - (class == topmost ? above_top : 0);
		u64 remainder = page_offset(slabs, 1) % class->size;

		gaps->free_bytes += slots * class->size;
		gaps->slack += (class->slabs - (class == topmost)) * remainder;
		if (slots)
			gaps->largest = max_t(u64, gaps->largest, class->size);
	}
}

/* A class's next free slot in the order that they would be handed out, after bit `last - 1`. */
static bool next_slot_in_class(struct slabs *slabs, struct slab_class *class, u64 *last,
			       struct alloclab_extent *extent)
{
	u64 link = class->partial, from = *last;

	if (*last > slabs->free.bits)
		return false;
	if (*last)
		link = ((*last - 1) * SMALLEST_CLASS >> slabs->shift) + 1;
	while (link && class_at(slabs, link - 1) == class) {
		u64 first = first_bit(slabs, link - 1), end = first + class->slots;
		u64 bit = find_next_bit(slabs->free.level[0], end, max(from, first));

		if (bit < end) {
			describe_slot(slabs, link - 1, bit - first, extent);
			*last = bit + 1;
			return true;
		}
		link = slabs->pages[link - 1].next;
		from = 0;
	}
	return false;
}

/* The cursor holds a class, and the last slot's bit plus one. */
static bool next_free_slot(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct slabs *slabs = slabs_of(heap);
	u64 last = *cursor & GENMASK_ULL(CLASS_SHIFT - 1, 0);

	for (u64 index = *cursor >> CLASS_SHIFT; index < slabs->classes; index++, last = 0) {
		struct slab_class *class = &slabs->class[index];

		if (next_slot_in_class(slabs, class, &last, &record->extent)) {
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
	struct slabs *slabs = slabs_of(heap);
	struct alloclab_bits *bits = &record->bits;
	struct alloclab_extent extent;
	u64 page, slot;

	if (*cursor >= heap->size)
		return false;
	extent = heap_extent(heap, *cursor);
	*cursor = extent.offset + extent.size;
	page = extent.offset >> slabs->shift;
	if (!class_at(slabs, page) || extent.kind == ALLOCLAB_EXTENT_UNUSABLE)
		return true;
	slot = (extent.offset - page_offset(slabs, page)) / extent.size;
	bits->offset = extent.offset;
	bits->unit = extent.size;
	bits->group_kind = ALLOCLAB_GROUP_CLASS;
	bits->group = extent.size;
	bits->count = min_t(u64, 64, class_at(slabs, page)->slots - slot);
	for (u32 i = 0; i < bits->count; i++)
		if (!bitset_has(&slabs->free, first_bit(slabs, page) + slot + i))
			bits->bits |= 1ULL << i;
	*cursor = bits->offset + bits->count * bits->unit;
	return true;
}

static bool next_class(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct slabs *slabs = slabs_of(heap);
	const struct slab_class *class;

	if (*cursor >= slabs->classes)
		return false;
	class = &slabs->class[(*cursor)++];
	record->group = (struct alloclab_group){
		.group_kind = ALLOCLAB_GROUP_CLASS,
		.group = class->size,
		.block_size = class->size,
		.free_blocks = free_slots(class),
		.live_blocks = class->live,
		.slabs = class->slabs,
		.empty_slabs = class->empty_slabs,
		.slab_size = page_offset(slabs, 1),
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

static const char *check_slab(struct heap *heap, u64 page, struct slab_counts *counts)
{
	struct slabs *slabs = slabs_of(heap);
	struct alloclab_extent block = heap_extent(heap->inner, page_offset(slabs, page));
	const struct slab_class *class;
	u64 free = 0;

	if (slabs->pages[page].class > slabs->classes)
		return "slab: a slab is of no class";
	if (block.kind != ALLOCLAB_EXTENT_LIVE || block.offset != page_offset(slabs, page) ||
	    block.size < page_offset(slabs, 1))
		return "slab: a slab is not a live block of the heap beneath";
	class = class_at(slabs, page);
	for (u32 slot = 0; slot < class->slots; slot++)
		free += bitset_has(&slabs->free, first_bit(slabs, page) + slot);
	if (class->slots - free != slabs->pages[page].live)
		return "slab: a slab's count of live slots differs from its bitmap";
	counts->partial += free != 0;
	counts->full += free == 0;
	counts->free_slots += free;
	return NULL;
}

static const char *check_class(struct heap *heap, struct slab_class *class,
			       struct slab_counts *counts)
{
	struct slabs *slabs = slabs_of(heap);
	u64 partial = 0, empty = 0, free = 0;

	for (u32 prev = 0, link = class->partial; link; link = slabs->pages[link - 1].next) {
		const struct slab_page *slab = &slabs->pages[link - 1];

		if (page_offset(slabs, link) > heap->size || slab->prev != prev ||
		    class_at(slabs, link - 1) != class || slab->live == class->slots)
			return "slab: a partial list holds what it should not";
		partial++;
		empty += !slab->live;
		free += class->slots - slab->live;
		prev = link;
		cond_resched();
	}
	if (empty != class->empty_slabs)
		return "slab: a class's count of empty slabs is wrong";
	if (empty > heap->spec.value[SLAB_KEEP])
		return "slab: a class has more empty slabs than it may keep";
	counts->partial -= partial;
	counts->full -= class->slabs - partial;
	counts->miscounted |= free != free_slots(class);
	return NULL;
}

const char *slab_check(struct heap *heap)
{
	struct slabs *slabs = slabs_of(heap);
	struct slab_counts counts = { 0 };
	const char *broken = NULL;

	for (u64 offset = 0; (offset = next_reached(heap, offset)) < heap->size && !broken;
	     offset += page_offset(slabs, 1), cond_resched())
		if (slabs->pages[offset >> slabs->shift].class)
			broken = check_slab(heap, offset >> slabs->shift, &counts);
	for (u32 index = 0; index < slabs->classes && !broken; index++)
		broken = check_class(heap, &slabs->class[index], &counts);
	if (broken)
		return broken;
	if (counts.partial)
		return "slab: a slab with a free slot is on no partial list";
	if (counts.full || counts.miscounted)
		return "slab: a class's counts differ from its slabs'";
	if (bitset_count(&slabs->free) != counts.free_slots)
		return "slab: the set of free slots differs from the slabs'";
	return NULL;
}
