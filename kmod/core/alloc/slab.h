/* SPDX-License-Identifier: GPL-2.0 */
/* The slab allocator's state: its slabs, their lists and their bits. slab.c explains the idea. */
#ifndef ALLOCLAB_SLAB_H
#define ALLOCLAB_SLAB_H

#include "base/bitset.h"
#include "core/alloc/allocators.h"

#define SMALLEST_CLASS 16ULL
#define NO_SLAB	       U32_MAX

enum { SLAB_CLASSES, SLAB_SIZE, SLAB_THRESHOLD, SLAB_KEEP, SLAB_LARGE };

/*
 * One for each slab-sized piece of the heap, whether or not it is a slab just now. Its links are
 * indices into the array of them, which take half the space of a list_head.
 */
struct slab {
	u32 next; /* this and prev: on the partial list; NO_SLAB at its ends */
	u32 prev;
	u32 inuse; /* slots */
	u16 class; /* an index */
	bool is_slab;
};

struct slab_class {
	u32 size;
	u32 slots;   /* in each slab */
	u32 partial; /* the first slab that has a free slot, or NO_SLAB */
	u32 nr_slabs;
	u32 nr_empty;
	u32 inuse; /* slots, in all its slabs */
};

struct slab_cache {
	u32 shift; /* a slab is 1 << shift bytes */
	u32 nr_classes;
	struct slab *slabs;
	struct bitset free_slots; /* the slabs' bitmaps, end to end */
	struct slab_class classes[];
};

static inline struct slab_cache *slab_cache_of(struct heap *heap)
{
	return (struct slab_cache *)heap->state;
}

static inline u64 slab_size(const struct slab_cache *cache)
{
	return BIT_ULL(cache->shift);
}

static inline struct slab *slab_at(const struct slab_cache *cache, u64 offset)
{
	return &cache->slabs[offset >> cache->shift];
}

static inline u64 slab_offset(const struct slab_cache *cache, const struct slab *slab)
{
	return (u64)(slab - cache->slabs) << cache->shift;
}

/* NULL if this piece of the heap is no slab. */
static inline struct slab_class *class_of(struct slab_cache *cache, const struct slab *slab)
{
	return slab->is_slab ? &cache->classes[slab->class] : NULL;
}

/* ---- The partial lists. A slab joins at the head. ---- */

static inline bool has_partial(const struct slab_class *class)
{
	return class->partial != NO_SLAB;
}

static inline struct slab *first_partial(struct slab_cache *cache, const struct slab_class *class)
{
	return &cache->slabs[class->partial];
}

static inline void add_partial(struct slab_cache *cache, struct slab_class *class,
			       struct slab *slab)
{
	slab->prev = NO_SLAB;
	slab->next = class->partial;
	class->partial = slab - cache->slabs;
	if (slab->next != NO_SLAB)
		cache->slabs[slab->next].prev = class->partial;
}

static inline void remove_partial(struct slab_cache *cache, struct slab_class *class,
				  struct slab *slab)
{
	if (slab->prev != NO_SLAB)
		cache->slabs[slab->prev].next = slab->next;
	else
		class->partial = slab->next;
	if (slab->next != NO_SLAB)
		cache->slabs[slab->next].prev = slab->prev;
	slab->next = NO_SLAB;
}

/* ---- The bitmaps. Each slab has enough bits for slots of the smallest class. ---- */

static inline u64 slot_bit(const struct slab_cache *cache, const struct slab *slab, u64 slot)
{
	return slab_offset(cache, slab) / SMALLEST_CLASS + slot;
}

static inline bool is_slot_free(const struct slab_cache *cache, const struct slab *slab, u64 slot)
{
	return bitset_has(&cache->free_slots, slot_bit(cache, slab, slot));
}

/* The slab must have one. */
static inline u64 first_free_slot(const struct slab_cache *cache, const struct slab *slab)
{
	return bitset_next(&cache->free_slots, slot_bit(cache, slab, 0)) - slot_bit(cache, slab, 0);
}

static inline void set_slot_free(struct slab_cache *cache, struct slab *slab, u64 slot)
{
	bitset_add(&cache->free_slots, slot_bit(cache, slab, slot));
}

static inline void clear_slot_free(struct slab_cache *cache, struct slab *slab, u64 slot)
{
	bitset_remove(&cache->free_slots, slot_bit(cache, slab, slot));
}

/* The same for the slots in [from, end). */
static inline void set_slots_free(struct slab_cache *cache, struct slab *slab, u64 from, u64 end)
{
	bitset_add_range(&cache->free_slots, slot_bit(cache, slab, from),
			 slot_bit(cache, slab, end));
}

static inline void clear_slots_free(struct slab_cache *cache, struct slab *slab, u64 from, u64 end)
{
	bitset_remove_range(&cache->free_slots, slot_bit(cache, slab, from),
			    slot_bit(cache, slab, end));
}

/* slab.c */
u64 slab_class_size(const struct spec *spec, u32 index);
u32 slab_class_index(const struct spec *spec, u64 size);
enum alloclab_status slab_grow(struct heap *heap, struct slab_class *class,
			       const struct alloc_request *request);
void slab_note_taken(struct heap *heap, struct slab_class *class, struct slab *slab, u32 count);
void slab_note_freed(struct heap *heap, struct slab_class *class, struct slab *slab, u32 count);

/* slab_run.c */
u64 slab_granted(const struct spec *spec, u64 size);
u64 slab_alloc_run(struct heap *heap, const struct alloc_request *request, u64 most, u64 *offset);
void slab_free_run(struct heap *heap, u64 size, u64 count, u64 offset);

/* slab_inspect.c */
void slab_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void slab_gaps(struct heap *heap, struct gaps *gaps);
walk_step slab_next_free, slab_next_bits, slab_next_group;
const char *slab_check(struct heap *heap);

#endif
