/* SPDX-License-Identifier: GPL-2.0 */
/*
 * liballoclab's calls on objects, for an arena with a collector, in either home.
 *
 * A collector may move any object, so a client never holds an address. It names objects by roots:
 * numbers below ALLOCLAB_MAX_ROOTS that start nil and keep alive what they hold. As a source,
 * ALLOCLAB_NONE is nil. Each call returns 0, or changes nothing and returns:
 *
 *   -ENOMEM      no room, even after a collection     -EFAULT   the root is nil
 *   -ERANGE      no such slot, or no such data        -EINVAL   no such root
 *   -EOPNOTSUPP  the arena has no collector
 *
 * In a host arena that is not shared and keeps no events, a call runs inline unless the collector
 * has something to do. Otherwise it is a request.
 */
#ifndef ALLOCLAB_LIB_GC_H
#define ALLOCLAB_LIB_GC_H

#include "core/gc/object.h"
#include "lib/alloclab.h"

/* What the calls below take. It lasts until the arena is closed, and its fields are private. */
struct gc_mutator *alloclab_mutator(struct alloclab *lab);

/*
 * For a named arena, whose roots all clients share: claims up to `count` nil roots in a row, which
 * no other client's claim will get until this one closes. The search starts at *first, and sets it
 * to the first of them. Returns how many, which is 0 if none is left; on the host, -EOPNOTSUPP.
 */
int alloclab_claim_roots(struct alloclab *lab, __u64 *first, __u32 count);

/* A whole collection; and that much incremental work. */
int alloclab_collect(struct gc_mutator *gc);
int alloclab_step(struct gc_mutator *gc, __u64 work);

/* The slow path of the calls below. The operands are in the order of struct alloclab_request. */
__attribute__((cold)) int alloclab_object_request(struct gc_mutator *gc, enum alloclab_op op,
						  __u64 root, __u64 second, __u64 third,
						  struct alloclab_result *result);

#define ALLOCLAB_INLINE static inline __attribute__((always_inline))

/* root = an object with `refs` nil slots and `bytes` bytes of zeroes. */
ALLOCLAB_INLINE int alloclab_new(struct gc_mutator *gc, __u64 root, __u64 refs, __u64 bytes)
{
	__u64 size = gc_object_size(refs, bytes);
	__u64 offset;

	if (root >= gc->root_count || gc_is_too_large(refs, bytes) || !gc_can_bump(gc, size))
		return alloclab_object_request(gc, ALLOCLAB_NEW, root, bytes, refs, NULL);
	offset = gc_bump(gc, size);
	gc->roots[root] = gc_ref_at(offset);
	gc_place(gc, offset, refs, bytes, size);
	return 0;
}

/* Whether the inline path can read this source. */
ALLOCLAB_INLINE bool alloclab_has_source(struct gc_mutator *gc, __u64 source)
{
	return source < gc->root_count || source == ALLOCLAB_NONE;
}

/* root = source */
ALLOCLAB_INLINE int alloclab_let(struct gc_mutator *gc, __u64 root, __u64 source)
{
	if (root >= gc->root_count || !alloclab_has_source(gc, source))
		return alloclab_object_request(gc, ALLOCLAB_LET, root, source, 0, NULL);
	gc->roots[root] = gc_root(gc, source);
	return 0;
}

/* root = source.slot */
ALLOCLAB_INLINE int alloclab_get(struct gc_mutator *gc, __u64 root, __u64 source, __u64 slot)
{
	const gc_ref *edge = gc_slot(gc, gc_root(gc, source), slot);

	if (!edge || root >= gc->root_count)
		return alloclab_object_request(gc, ALLOCLAB_GET, root, source, slot, NULL);
	gc->roots[root] = *edge;
	return 0;
}

/* root.slot = source */
ALLOCLAB_INLINE int alloclab_set(struct gc_mutator *gc, __u64 root, __u64 slot, __u64 source)
{
	gc_ref holder = gc_root(gc, root), target = gc_root(gc, source);
	gc_ref *edge = gc_slot(gc, holder, slot);

	if (!edge || !alloclab_has_source(gc, source) || gc_is_old_to_young(gc, holder, target))
		return alloclab_object_request(gc, ALLOCLAB_SET, root, source, slot, NULL);
	*edge = target;
	return 0;
}

/*
 * For a client that uses its roots as a stack: two calls that move references between an object's
 * slots and the roots just above its own. They check once what a loop would check for each slot.
 * Where they cannot run inline, they are that loop.
 */
__attribute__((cold)) int alloclab_pack_slowly(struct gc_mutator *gc, __u32 root, __u32 refs,
					       __u64 bytes);
__attribute__((cold)) int alloclab_unpack_slowly(struct gc_mutator *gc, __u32 root, __u32 refs);

/* alloclab_new(), with slot i taken from root + 1 + i. A young object needs no barrier. */
ALLOCLAB_INLINE int alloclab_pack(struct gc_mutator *gc, __u32 root, __u32 refs, __u64 bytes)
{
	__u64 size = gc_object_size(refs, bytes);
	struct gc_object *object;
	gc_ref *roots;
	__u64 offset;

	if ((__u64)root + refs >= gc->root_count || gc_is_too_large(refs, bytes) ||
	    !gc_can_bump(gc, size))
		return alloclab_pack_slowly(gc, root, refs, bytes);
	roots = gc->roots + root;
	offset = gc_bump(gc, size);
	object = gc_place(gc, offset, refs, bytes, size);
	for (__u32 i = 0; i < refs; i++)
		object->slot[i] = roots[1 + i];
	roots[0] = gc_ref_at(offset);
	return 0;
}

/* root + 1 + i = root.i, for each i below `refs` */
ALLOCLAB_INLINE int alloclab_unpack(struct gc_mutator *gc, __u32 root, __u32 refs)
{
	if ((__u64)root + refs >= gc->root_count || !gc_slot(gc, gc->roots[root], refs - 1ULL))
		return alloclab_unpack_slowly(gc, root, refs);
	__builtin_memcpy(gc->roots + root + 1, gc_object(gc, gc->roots[root])->slot,
			 refs * sizeof(gc_ref));
	return 0;
}

/* The 8 data bytes from byte `at` of root's object. */
ALLOCLAB_INLINE int alloclab_store(struct gc_mutator *gc, __u64 root, __u64 at, __u64 value)
{
	void *data = gc_data(gc, gc_root(gc, root), at, sizeof(value));

	if (!data)
		return alloclab_object_request(gc, ALLOCLAB_STORE, root, value, at, NULL);
	__builtin_memcpy(data, &value, sizeof(value));
	return 0;
}

ALLOCLAB_INLINE int alloclab_load(struct gc_mutator *gc, __u64 root, __u64 at, __u64 *value)
{
	const void *data = gc_data(gc, gc_root(gc, root), at, sizeof(*value));
	struct alloclab_result result;
	int error;

	if (data) {
		__builtin_memcpy(value, data, sizeof(*value));
		return 0;
	}
	error = alloclab_object_request(gc, ALLOCLAB_LOAD, root, 0, at, &result);
	if (!error)
		*value = result.value;
	return error;
}

/* The slow path of the next. */
int alloclab_compare_roots(struct gc_mutator *gc, __u64 root, __u64 other);

/* 1 if both hold the same object, or both are nil; else 0, or an error. */
ALLOCLAB_INLINE int alloclab_same(struct gc_mutator *gc, __u64 root, __u64 other)
{
	if (root >= gc->root_count || !alloclab_has_source(gc, other))
		return alloclab_compare_roots(gc, root, other);
	return gc->roots[root] == gc_root(gc, other);
}

ALLOCLAB_INLINE int alloclab_is_nil(struct gc_mutator *gc, __u64 root)
{
	return alloclab_same(gc, root, ALLOCLAB_NONE);
}

#endif
