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
 * Each call is one request. In a host arena that is not shared and keeps no events, it runs inline
 * unless the collector has something to do.
 */
#ifndef ALLOCLAB_LIB_GC_H
#define ALLOCLAB_LIB_GC_H

#include "core/gc/object.h"
#include "lib/alloclab.h"

/* Passed by value. It lasts until the arena is closed, and needs no closing of its own. */
struct alloclab_gc {
	struct gc_mutator *mutator; /* one with no roots, if every call must be a request */
	struct alloclab *lab;
};

struct alloclab_gc alloclab_gc(struct alloclab *lab);

/* A whole collection; and that much incremental work. */
int alloclab_collect(struct alloclab_gc gc);
int alloclab_step(struct alloclab_gc gc, __u64 work);

/* The slow path of the calls below. The operands are in the order of struct alloclab_request. */
__attribute__((cold)) int alloclab_object_request(struct alloclab *lab, enum alloclab_op op,
						  __u64 root, __u64 second, __u64 third,
						  struct alloclab_result *result);

#define ALLOCLAB_INLINE static inline __attribute__((always_inline))

/* root = an object with `refs` nil slots and `bytes` bytes of zeroes. */
ALLOCLAB_INLINE int alloclab_new(struct alloclab_gc gc, __u64 root, __u64 refs, __u64 bytes)
{
	__u64 size = gc_object_size(refs, bytes);
	gc_ref ref;

	if (root >= gc.mutator->root_count || size > GC_MAX_OBJECT ||
	    !(ref = gc_bump(gc.mutator, size)))
		return alloclab_object_request(gc.lab, ALLOCLAB_NEW, root, bytes, refs, NULL);
	gc.mutator->roots[root] = ref;
	gc_place(gc.mutator, ref, refs, bytes, size);
	return 0;
}

/* Whether the inline path can read this source. */
ALLOCLAB_INLINE bool alloclab_has_source(struct alloclab_gc gc, __u64 source)
{
	return source < gc.mutator->root_count || source == ALLOCLAB_NONE;
}

/* root = source */
ALLOCLAB_INLINE int alloclab_let(struct alloclab_gc gc, __u64 root, __u64 source)
{
	if (root >= gc.mutator->root_count || !alloclab_has_source(gc, source))
		return alloclab_object_request(gc.lab, ALLOCLAB_LET, root, source, 0, NULL);
	gc.mutator->roots[root] = gc_root(gc.mutator, source);
	return 0;
}

/* root = source.slot */
ALLOCLAB_INLINE int alloclab_get(struct alloclab_gc gc, __u64 root, __u64 source, __u64 slot)
{
	const gc_ref *edge = gc_slot(gc.mutator, gc_root(gc.mutator, source), slot);

	if (!edge || root >= gc.mutator->root_count)
		return alloclab_object_request(gc.lab, ALLOCLAB_GET, root, source, slot, NULL);
	gc.mutator->roots[root] = *edge;
	return 0;
}

/* root.slot = source */
ALLOCLAB_INLINE int alloclab_set(struct alloclab_gc gc, __u64 root, __u64 slot, __u64 source)
{
	gc_ref holder = gc_root(gc.mutator, root), target = gc_root(gc.mutator, source);
	gc_ref *edge = gc_slot(gc.mutator, holder, slot);

	if (!edge || !alloclab_has_source(gc, source) ||
	    gc_is_old_to_young(gc.mutator, holder, target))
		return alloclab_object_request(gc.lab, ALLOCLAB_SET, root, source, slot, NULL);
	*edge = target;
	return 0;
}

/* The 8 data bytes from byte `at` of root's object. */
ALLOCLAB_INLINE int alloclab_store(struct alloclab_gc gc, __u64 root, __u64 at, __u64 value)
{
	void *data = gc_data(gc.mutator, gc_root(gc.mutator, root), at, sizeof(value));

	if (!data)
		return alloclab_object_request(gc.lab, ALLOCLAB_STORE, root, value, at, NULL);
	__builtin_memcpy(data, &value, sizeof(value));
	return 0;
}

ALLOCLAB_INLINE int alloclab_load(struct alloclab_gc gc, __u64 root, __u64 at, __u64 *value)
{
	const void *data = gc_data(gc.mutator, gc_root(gc.mutator, root), at, sizeof(*value));
	struct alloclab_result result;
	int error;

	if (data) {
		__builtin_memcpy(value, data, sizeof(*value));
		return 0;
	}
	error = alloclab_object_request(gc.lab, ALLOCLAB_LOAD, root, 0, at, &result);
	if (!error)
		*value = result.value;
	return error;
}

/* The slow path of the next. */
int alloclab_compare_roots(struct alloclab *lab, __u64 root, __u64 other);

/* 1 if both hold the same object, or both are nil; else 0, or an error. */
ALLOCLAB_INLINE int alloclab_same(struct alloclab_gc gc, __u64 root, __u64 other)
{
	if (root >= gc.mutator->root_count || !alloclab_has_source(gc, other))
		return alloclab_compare_roots(gc.lab, root, other);
	return gc.mutator->roots[root] == gc_root(gc.mutator, other);
}

ALLOCLAB_INLINE int alloclab_is_nil(struct alloclab_gc gc, __u64 root)
{
	return alloclab_same(gc, root, ALLOCLAB_NONE);
}

#endif
