/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The object model of every collector, and what the program (the mutator) does to objects.
 *
 *   0      4       8      12
 *   | refs | bytes | word | slot 0 | slot 1 | ... | data ... | padding to 8 |
 *
 * The header says which words are references, so collection is precise and objects may move. Data
 * is reached only through gc_data(), which cannot reach a slot: that is why no write can forge a
 * reference.
 *
 * The core's requests and the library's inline calls (alloclab_gc.h) are both made of these
 * functions. Users' programs therefore compile this file. It must include nothing but the ABI,
 * since the kernel's helpers, such as min() and ALIGN(), would clash with a program's own.
 */
#ifndef ALLOCLAB_GC_OBJECT_H
#define ALLOCLAB_GC_OBJECT_H

#include "uapi/alloclab.h"

#define GC_GRANULE    8ULL
#define GC_MAX_OBJECT (1ULL << 30)

/* An object's offset in granules, plus one: half a pointer's size, and zeroed memory is nil. */
typedef __u32 gc_ref;
#define GC_NIL 0U

struct gc_object {
	__u32 refs;
	__u32 bytes;
	/* The collector's own: a count; or, only while it collects, a cursor or an address. */
	__u32 word;
	gc_ref slot[];
};

/* The sums over some objects. */
struct gc_totals {
	__u64 objects;
	__u64 requested; /* slots and data */
	__u64 granted;	 /* with headers and padding */
};

/* All that the mutator needs in order to run without the collector. */
struct gc_mutator {
	__u8 *memory;
	gc_ref *roots;
	__u64 root_count; /* the roots from here on are nil, and may have no storage */
	/* The bump region: free bytes, handed out in order. Empty where a free list is used. */
	__u64 top;
	__u64 limit;
	gc_ref young;	       /* the first reference in the nursery; nil if there is no nursery */
	struct gc_totals used; /* every object not yet reclaimed, reachable or not */
};

static inline gc_ref gc_ref_at(__u64 offset)
{
	return (gc_ref)(offset / GC_GRANULE + 1);
}

static inline __u64 gc_offset(gc_ref ref)
{
	return (ref - 1ULL) * GC_GRANULE;
}

static inline struct gc_object *gc_object(const struct gc_mutator *mutator, gc_ref ref)
{
	return (struct gc_object *)(mutator->memory + gc_offset(ref));
}

/* ---- Sizes ---- */

static inline __u64 gc_payload(__u64 refs, __u64 bytes)
{
	return refs * sizeof(gc_ref) + bytes;
}

static inline __u64 gc_object_size(__u64 refs, __u64 bytes)
{
	return (sizeof(struct gc_object) + gc_payload(refs, bytes) + GC_GRANULE - 1) & -GC_GRANULE;
}

static inline __u64 gc_size_of(const struct gc_object *object)
{
	return gc_object_size(object->refs, object->bytes);
}

/* Asked first of a client's numbers, since the sums above could overflow. */
static inline int gc_is_too_large(__u64 refs, __u64 bytes)
{
	return refs > GC_MAX_OBJECT || bytes > GC_MAX_OBJECT ||
	       gc_object_size(refs, bytes) > GC_MAX_OBJECT;
}

/* ---- Making objects ---- */

static inline int gc_can_bump(const struct gc_mutator *mutator, __u64 size)
{
	return mutator->top + size <= mutator->limit;
}

/* Takes `size` bytes from a bump region that has them, and gives their offset. */
static inline __u64 gc_bump(struct gc_mutator *mutator, __u64 size)
{
	__u64 offset = mutator->top;

	mutator->top = offset + size;
	return offset;
}

/* Turns `granted` fresh bytes into an object whose slots are nil and whose data is zero. */
static inline struct gc_object *gc_place(struct gc_mutator *mutator, __u64 offset, __u64 refs,
					 __u64 bytes, __u64 granted)
{
	struct gc_object *object = (struct gc_object *)(mutator->memory + offset);

	mutator->used.objects++;
	mutator->used.granted += granted;
	__builtin_memset(&object->word, 0, granted - __builtin_offsetof(struct gc_object, word));
	object->refs = (__u32)refs;
	object->bytes = (__u32)bytes;
	/* Beside the other two it would be merged into a vector addition, which is slower here. */
	mutator->used.requested += gc_payload(refs, bytes);
	return object;
}

/* ---- Reaching into objects. Any argument is safe. ---- */

static inline gc_ref gc_root(const struct gc_mutator *mutator, __u64 root)
{
	return __builtin_expect(root < mutator->root_count, 1) ? mutator->roots[root] : GC_NIL;
}

/* NULL if the holder is nil, or has no such slot. */
static inline gc_ref *gc_slot(const struct gc_mutator *mutator, gc_ref holder, __u64 slot)
{
	if (!holder || slot >= gc_object(mutator, holder)->refs)
		return (gc_ref *)0;
	return gc_object(mutator, holder)->slot + slot;
}

/* NULL if the holder is nil, or unless all `length` bytes from `at` are its data. */
static inline __u8 *gc_data(const struct gc_mutator *mutator, gc_ref holder, __u64 at, __u64 length)
{
	struct gc_object *object;

	if (!holder)
		return (__u8 *)0;
	object = gc_object(mutator, holder);
	if (at > object->bytes || length > object->bytes - at)
		return (__u8 *)0;
	return (__u8 *)(object->slot + object->refs) + at;
}

/* The generational write barrier's test. The nursery lies highest, and nil counts as old. */
static inline int gc_is_old_to_young(const struct gc_mutator *mutator, gc_ref holder, gc_ref target)
{
	return holder < mutator->young && target >= mutator->young;
}

#endif
