/* SPDX-License-Identifier: GPL-2.0 */
/* The slab allocator's state. slab.c explains the idea. */
#ifndef ALLOCLAB_SLAB_H
#define ALLOCLAB_SLAB_H

#include "core/alloc/allocators.h"
#include "base/bitset.h"

#define SMALLEST_CLASS 16

enum { SLAB_CLASSES, SLAB_SIZE, SLAB_THRESHOLD, SLAB_KEEP, SLAB_LARGE };

/* One for each slab-sized piece of the arena, whether or not it is a slab just now. */
struct slab_page {
	u32 next; /* this and prev: on the partial list, as page numbers plus one */
	u32 prev;
	u32 live;  /* slots in use */
	u32 class; /* its index plus one; 0 if this is no slab */
};

struct slab_class {
	u32 size;
	u32 slots;   /* in each slab */
	u32 partial; /* the first slab with a free slot, as a page number plus one */
	u32 slabs;
	u32 empty_slabs;
	u32 live; /* slots in use, in all its slabs */
};

struct slabs {
	u32 shift; /* a slab is 1 << shift bytes */
	u32 classes;
	struct slab_page *pages;
	struct bitset free;	   /* the slabs' bitmaps, end to end; a member is a free slot */
	struct slab_class class[]; /* then the pages and the bitmaps */
};

static inline struct slabs *slabs_of(struct heap *heap)
{
	return (struct slabs *)heap->state;
}

static inline u64 page_offset(const struct slabs *slabs, u64 page)
{
	return page << slabs->shift;
}

/* Each slab has room in the bitmap for slots of the smallest class. */
static inline u64 first_bit(const struct slabs *slabs, u64 page)
{
	return page_offset(slabs, page) / SMALLEST_CLASS;
}

/* The class of the slab at `page`, or NULL if it is no slab. */
static inline struct slab_class *class_at(struct slabs *slabs, u64 page)
{
	return slabs->pages[page].class ? &slabs->class[slabs->pages[page].class - 1] : NULL;
}

/* slab_inspect.c */
void slab_extent(struct heap *heap, u64 offset, struct alloclab_extent *extent);
void slab_gaps(struct heap *heap, struct gaps *gaps);
walk_step slab_next_free, slab_next_bits, slab_next_group;
const char *slab_check(struct heap *heap);

#endif
