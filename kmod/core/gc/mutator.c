// SPDX-License-Identifier: GPL-2.0
/*
 * The requests that the program, or mutator, makes of a collector's arena. Each is checked, and
 * then done or refused whole. Start at gc_request(), at the end.
 *
 *   new   root = a new object        get   root = source.slot
 *   let   root = source              set   root.slot = source
 */
#include "core/gc/gc.h"

static bool refuse(struct alloclab_result *result, enum alloclab_cause cause)
{
	result->status = ALLOCLAB_INVALID_ARGUMENT;
	result->cause = cause;
	return false;
}

static void describe(struct gc *gc, gc_ref ref, struct alloclab_result *result)
{
	result->offset = offset_or_none(ref);
	result->size = ref ? size_at(gc, ref) : 0;
}

/* ---- Operands. Each returns false, or nil, once it has put the reason in the result. ---- */

/* Gives a root storage, so that it can be assigned. */
static bool prepare_root(struct gc *gc, u64 root, struct alloclab_result *result)
{
	if (root >= ALLOCLAB_MAX_ROOTS)
		return refuse(result, ALLOCLAB_BAD_ROOT);
	if (root >= gc->root_capacity && !gc_resize_roots(gc, root + 1)) {
		result->status = ALLOCLAB_NO_MEMORY;
		return false;
	}
	gc->mutator.root_count = max(gc->mutator.root_count, root + 1);
	return true;
}

static bool read_root(struct gc *gc, u64 root, gc_ref *ref, struct alloclab_result *result)
{
	if (root >= ALLOCLAB_MAX_ROOTS && root != ALLOCLAB_NONE)
		return refuse(result, ALLOCLAB_BAD_ROOT);
	*ref = gc_root(&gc->mutator, root);
	return true;
}

static gc_ref dereference(struct gc *gc, u64 root, struct alloclab_result *result)
{
	gc_ref ref = GC_NIL;

	if (read_root(gc, root, &ref, result) && !ref)
		refuse(result, ALLOCLAB_NIL);
	return ref;
}

/* The object in `root`, if it has that slot. */
static gc_ref holder_of(struct gc *gc, u64 root, u64 slot, struct alloclab_result *result)
{
	gc_ref holder = dereference(gc, root, result);

	if (!holder || gc_slot(&gc->mutator, holder, slot))
		return holder;
	result->offset = gc_offset(holder);
	refuse(result, ALLOCLAB_BAD_SLOT);
	return GC_NIL;
}

/* ---- Requests ---- */

/* Every change that a request makes to the graph is made here, so no barrier can be missed. */
static void assign(struct gc *gc, gc_ref holder, u64 index, gc_ref target)
{
	gc_ref *edge = gc_edges(gc, holder).edge + index;
	gc_ref old = *edge;

	*edge = target;
	gc_event(gc, EDGE, .offset = offset_or_none(holder), .requested = index,
		 .other = offset_or_none(target));
	if (gc->collector->write_barrier)
		gc->collector->write_barrier(gc, holder, edge, old);
}

/* gc_place(), except that a large object is cleared a piece at a time. */
static void place(struct gc *gc, u64 offset, const struct alloclab_request *request, u64 granted)
{
	u64 first = min(granted, HEAP_PIECE);

	gc_place(&gc->mutator, offset, request->refs, request->size, first);
	if (first == granted)
		return;
	heap_fill(gc->heap, offset + first, 0, granted - first);
	gc->mutator.used.granted += granted - first;
}

/* As in `p = new T`, the root keeps its old object alive until the new one exists. */
static void run_new(struct gc *gc, const struct alloclab_request *request,
		    struct alloclab_result *result)
{
	u64 size = gc_object_size(request->refs, request->size);
	gc_ref ref = GC_NIL;

	if (!prepare_root(gc, request->root, result))
		return;
	if (!gc_is_too_large(request->refs, request->size) && size <= gc->heap->size)
		ref = gc->collector->allocate(gc, &size);
	if (!ref) {
		result->status = ALLOCLAB_NO_MEMORY;
		return;
	}
	result->offset = gc_offset(ref);
	result->size = size;

	place(gc, result->offset, request, size);
	bitset_add(&gc->starts, ref);
	gc_update_starts(gc);
	count_reach(gc->heap, result->offset + size);
	gc_event(gc, ALLOC, .offset = result->offset, .size = size, .requested = request->size,
		 .other = request->refs);
	if (gc->collector->post_allocate)
		gc->collector->post_allocate(gc, ref);
	assign(gc, GC_NIL, request->root, ref);
}

static void assign_root(struct gc *gc, u64 root, gc_ref target, struct alloclab_result *result)
{
	if (!prepare_root(gc, root, result))
		return;
	describe(gc, target, result);
	assign(gc, GC_NIL, root, target);
}

static void run_let(struct gc *gc, const struct alloclab_request *request,
		    struct alloclab_result *result)
{
	gc_ref target;

	if (read_root(gc, request->source, &target, result))
		assign_root(gc, request->root, target, result);
}

static void run_get(struct gc *gc, const struct alloclab_request *request,
		    struct alloclab_result *result)
{
	gc_ref holder = holder_of(gc, request->source, request->slot, result);

	if (holder)
		assign_root(gc, request->root, object_at(gc, holder)->slot[request->slot], result);
}

static void run_set(struct gc *gc, const struct alloclab_request *request,
		    struct alloclab_result *result)
{
	gc_ref holder = holder_of(gc, request->root, request->slot, result);
	gc_ref target;

	if (!holder || !read_root(gc, request->source, &target, result))
		return;
	describe(gc, holder, result);
	assign(gc, holder, request->slot, target);
}

static void run_access(struct gc *gc, const struct alloclab_request *request,
		       struct alloclab_result *result)
{
	bool one_word = request->op == ALLOCLAB_LOAD || request->op == ALLOCLAB_STORE;
	u64 length = one_word ? sizeof(u64) : request->size;
	gc_ref holder = dereference(gc, request->root, result);
	u8 *data = gc_data(&gc->mutator, holder, request->at, length);

	if (!holder)
		return;
	describe(gc, holder, result);
	if (!data)
		result->status = ALLOCLAB_OVERFLOW;
	else if (request->op == ALLOCLAB_WRITE)
		heap_fill(gc->heap, data - gc->mutator.memory, request->fill, length);
	else if (request->op == ALLOCLAB_STORE)
		memcpy(data, &request->value, sizeof(u64));
	else if (request->op == ALLOCLAB_LOAD)
		memcpy(&result->value, data, sizeof(u64));
}

static void run(struct gc *gc, const struct alloclab_request *request,
		struct alloclab_result *result)
{
	switch (request->op) {
	case ALLOCLAB_NEW:
		run_new(gc, request, result);
		break;
	case ALLOCLAB_LET:
		run_let(gc, request, result);
		break;
	case ALLOCLAB_GET:
		run_get(gc, request, result);
		break;
	case ALLOCLAB_SET:
		run_set(gc, request, result);
		break;
	case ALLOCLAB_READ:
	case ALLOCLAB_WRITE:
	case ALLOCLAB_LOAD:
	case ALLOCLAB_STORE:
		run_access(gc, request, result);
		break;
	case ALLOCLAB_COLLECT:
		gc->collector->collect(gc);
		break;
	case ALLOCLAB_STEP:
		if (gc->collector->step && request->size)
			gc->collector->step(gc, request->size);
		break;
	default:
		refuse(result, ALLOCLAB_NEEDS_MANUAL);
	}
}

void gc_request(struct heap *heap, const struct alloclab_request *request,
		struct alloclab_result *result)
{
	struct gc *gc = gc_of(heap);
	u64 searched = gc_counts(gc)->searched, requested = 0, needed = 0;

	lock_assert_held(&heap->arena->lock);
	run(gc, request, result);
	result->searched = min_t(u64, gc_counts(gc)->searched - searched, U32_MAX);
	if (gc->paused)
		gc_resume(gc);
	if (result->status == ALLOCLAB_OK)
		return;
	if (request->op == ALLOCLAB_NEW) {
		requested = request->size;
		needed = gc_object_size(min_t(u64, request->refs, U32_MAX),
					min(requested, ALLOCLAB_MAX_ARENA));
	}
	count_refusal(heap->arena, result->status, result->offset, requested, needed);
}
