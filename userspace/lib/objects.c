// SPDX-License-Identifier: GPL-2.0
/* The calls on objects that cannot run inline: each becomes a request to the arena's home. */
#include "core/gc/gc.h"
#include "lib/alloclab_gc.h"
#include "lib/home.h"

/*
 * Inline calls take no lock, send no event and know only the generational barrier. Each starts by
 * looking for its root, so where they will not do, a mutator with no roots makes them all requests.
 */
struct gc_mutator *alloclab_mutator(struct alloclab *lab)
{
	struct gc *gc;

	if (in_kernel(lab) || !lab->info.collected || lab->arena.lock.shared || lab->arena.log)
		return &lab->rootless;
	gc = gc_of(lab->arena.heap);
	if (gc->collector->counts_references || gc->collector->is_incremental)
		return &lab->rootless;
	return &gc->mutator;
}

static struct alloclab *lab_of(struct gc_mutator *gc)
{
	if (!gc->memory)
		return container_of(gc, struct alloclab, rootless);
	return container_of(container_of(gc, struct gc, mutator)->heap->arena, struct alloclab,
			    arena);
}

static int error_of(const struct alloclab_result *result)
{
	if (result->status == ALLOCLAB_OK)
		return 0;
	if (result->status == ALLOCLAB_NO_MEMORY)
		return -ENOMEM;
	if (result->status == ALLOCLAB_OVERFLOW || result->cause == ALLOCLAB_BAD_SLOT)
		return -ERANGE;
	if (result->cause == ALLOCLAB_NIL)
		return -EFAULT;
	return result->cause == ALLOCLAB_NEEDS_COLLECTOR ? -EOPNOTSUPP : -EINVAL;
}

int alloclab_object_request(struct gc_mutator *gc, enum alloclab_op op, __u64 root, __u64 second,
			    __u64 third, struct alloclab_result *result)
{
	struct alloclab_request request = { .op = op, .root = root, .size = second, .slot = third };
	struct alloclab_result unwanted;
	int done;

	if (!result)
		result = &unwanted;
	/* A signal may end a batch before its first request. */
	do
		done = alloclab_run(lab_of(gc), &request, result, 1);
	while (!done);
	return done < 0 ? done : error_of(result);
}

int alloclab_collect(struct gc_mutator *gc)
{
	return alloclab_object_request(gc, ALLOCLAB_COLLECT, 0, 0, 0, NULL);
}

int alloclab_step(struct gc_mutator *gc, __u64 work)
{
	return alloclab_object_request(gc, ALLOCLAB_STEP, 0, work, 0, NULL);
}

int alloclab_pack_slowly(struct gc_mutator *gc, __u32 root, __u32 refs, __u64 bytes)
{
	int error = (u64)root + refs < ALLOCLAB_MAX_ROOTS ? alloclab_new(gc, root, refs, bytes) :
							    -EINVAL;

	for (u32 i = 0; !error && i < refs; i++)
		error = alloclab_set(gc, root, i, root + 1 + i);
	return error;
}

/* The last slot goes first: if that one can be moved, so can the others. */
int alloclab_unpack_slowly(struct gc_mutator *gc, __u32 root, __u32 refs)
{
	int error = 0;

	for (u64 i = refs; !error && i; i--)
		error = alloclab_get(gc, root + i, root, i - 1);
	return error;
}

/* `root = root` changes nothing, and its result says where the object is. */
static int locate(struct gc_mutator *gc, u64 root, u64 *offset)
{
	struct alloclab_result result = { .offset = ALLOCLAB_NONE };
	int error = 0;

	if (root != ALLOCLAB_NONE)
		error = alloclab_object_request(gc, ALLOCLAB_LET, root, root, 0, &result);
	*offset = result.offset;
	return error;
}

int alloclab_compare_roots(struct gc_mutator *gc, __u64 root, __u64 other)
{
	u64 here, there, again;
	int error;

	/* Another thread's collection may move the objects between two looks. */
	do {
		error = locate(gc, root, &here) ?: locate(gc, other, &there);
		if (error)
			return error;
		again = here;
		if (here != ALLOCLAB_NONE && there != ALLOCLAB_NONE)
			error = locate(gc, root, &again);
	} while (!error && again != here);
	return error ?: here == there;
}
