// SPDX-License-Identifier: GPL-2.0
/* The calls on objects that cannot run inline: each becomes a request to the arena's home. */
#include "core/gc/gc.h"
#include "lib/alloclab_gc.h"
#include "lib/home.h"

/* Inline calls take no lock, send no event and know only the generational barrier. */
static bool can_run_inline(struct alloclab *lab)
{
	const struct books *books = &lab->arena.books;

	return lab->info.home == ALLOCLAB_HOST && lab->info.collected && !books->lock.shared &&
	       !books->log && !gc_of(lab->arena.heap)->collector->sees_every_store;
}

struct alloclab_gc alloclab_gc(struct alloclab *lab)
{
	static struct gc_mutator rootless;

	return (struct alloclab_gc){
		.mutator = can_run_inline(lab) ? &gc_of(lab->arena.heap)->mutator : &rootless,
		.lab = lab,
	};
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

int alloclab_object_request(struct alloclab *lab, enum alloclab_op op, __u64 root, __u64 second,
			    __u64 third, struct alloclab_result *result)
{
	struct alloclab_request request = { .op = op, .root = root, .size = second, .slot = third };
	struct alloclab_result unwanted;
	int done;

	if (!result)
		result = &unwanted;
	/* A signal may end a batch before its first request. */
	do
		done = alloclab_run(lab, &request, result, 1);
	while (!done);
	return done < 0 ? done : error_of(result);
}

int alloclab_collect(struct alloclab_gc gc)
{
	return alloclab_object_request(gc.lab, ALLOCLAB_COLLECT, 0, 0, 0, NULL);
}

int alloclab_step(struct alloclab_gc gc, __u64 work)
{
	return alloclab_object_request(gc.lab, ALLOCLAB_STEP, 0, work, 0, NULL);
}

/* `root = root` changes nothing, and its result says where the object is. */
static int locate(struct alloclab *lab, u64 root, u64 *offset)
{
	struct alloclab_result result = { .offset = ALLOCLAB_NONE };
	int error = 0;

	if (root != ALLOCLAB_NONE)
		error = alloclab_object_request(lab, ALLOCLAB_LET, root, root, 0, &result);
	*offset = result.offset;
	return error;
}

int alloclab_compare_roots(struct alloclab *lab, __u64 root, __u64 other)
{
	u64 here, there, again;
	int error;

	/* Another thread's collection may move the objects between two looks. */
	do {
		error = locate(lab, root, &here) ?: locate(lab, other, &there);
		if (error)
			return error;
		again = here;
		if (here != ALLOCLAB_NONE && there != ALLOCLAB_NONE)
			error = locate(lab, root, &again);
	} while (!error && again != here);
	return error ?: here == there;
}
