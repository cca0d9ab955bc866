// SPDX-License-Identifier: GPL-2.0
/* The allocators under stress, and requests that no sane client would make of them. */
#include "core/registry.h"
#include "stress.h"

static const char *const variants[] = {
	"buddy:percpu=on",
	"slab:percpu=on,classes=fine",
	"slab:large=freelist,keep=2",
	"slab:guard=on",
	"buddy:guard=on,percpu=on",
	"freelist:fit=next,order=lifo,header=16",
	"freelist:fit=best,order=size,guard=on",
	"refcount:cycles=on",
	"marksweep:heap=freelist",
	"incremental:background=on",
	NULL,
};

const char *stress_spec(u32 index)
{
	u32 builtins = 0;

	while (allocator_builtin(builtins))
		builtins++;
	return index < builtins ? allocator_builtin(index)->name : variants[index - builtins];
}

static u64 wild_number(u64 *seed, u64 size)
{
	return PICK(seed, 0, 1, random_below(seed, 8), random_below(seed, 8),
		    random_below(seed, 300), 16 * random_below(seed, 64), random_below(seed, size),
		    size - 1, size, 1ULL << random_below(seed, 64), -random_below(seed, 32),
		    random_next(seed));
}

void run_wild_batch(const struct client_file *file, u64 *seed)
{
	bool collected = file->arena.flags & ALLOCLAB_COLLECTED;
	struct alloclab_request requests[BATCH];
	struct alloclab_result results[BATCH];
	u64 size = file->arena.size;

	for (u32 i = 0; i < BATCH; i++) {
		struct alloclab_request *request = &requests[i];
		u64 any = 1 + random_below(seed, ALLOCLAB_OP_END - 1);

		*request = (struct alloclab_request){ .fill = random_next(seed) };
		request->op = collected ? PICK(seed, ALLOCLAB_NEW, ALLOCLAB_SET, any, any) :
					  PICK(seed, ALLOCLAB_ALLOC, ALLOCLAB_FREE, any, any);
		request->block = wild_number(seed, size);
		request->size = wild_number(seed, size);
		request->align = PICK(seed, 0, wild_number(seed, size));
		/* A high root is valid, and would make each collection scan a million of them. */
		if (collected && request->root < ALLOCLAB_MAX_ROOTS)
			request->root %= 512;
		if (!collected && i && request->op >= ALLOCLAB_FREE &&
		    request->op <= ALLOCLAB_WRITE && random_below(seed, 3)) {
			request->flags = ALLOCLAB_EARLIER | PICK(seed, 0, 0, 0, ALLOCLAB_STALE);
			request->block = random_below(seed, i);
		}
	}
	require(run_batch(file->fd, requests, results, BATCH) == BATCH);
	for (u32 i = 0; i < BATCH; i++) {
		require(results[i].status < ALLOCLAB_STATUS_END);
		if (requests[i].op == ALLOCLAB_ALLOC && results[i].status == ALLOCLAB_OK)
			require(results[i].offset < size &&
				results[i].size <= size - results[i].offset);
	}
}
