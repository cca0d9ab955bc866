// SPDX-License-Identifier: GPL-2.0
/* The host's benchmarks: liballoclab beside glibc and Debian's other mallocs, in this process. */
#include <dlfcn.h>

#include "measure/bench/trees.h"
#include "measure/bench/workloads.h"
#include "lib/alloclab.h"
#include "util/memory.h"

struct peer {
	const char *name;
	const char *library; /* NULL for the one that we are linked with */
	const char *package;
	const char *prefix; /* of its functions' names */
	void *(*malloc)(size_t size);
	void (*free)(void *block);
	void *(*realloc)(void *block, size_t size);
};

static struct peer peers[] = {
	{ "glibc", .malloc = malloc, .free = free, .realloc = realloc },
	{ "mimalloc", "libmimalloc.so", "libmimalloc-dev", "mi_" },
	{ "jemalloc", "libjemalloc.so.2", "libjemalloc2", "" },
	{ "tcmalloc", "libtcmalloc_minimal.so.4", "libtcmalloc-minimal4", "tc_" },
};

static const char *loaded[ARRAY_SIZE(peers) + 1];

/* The peers can only be called through pointers, so ours is too. */
static const volatile struct {
	void *(*alloc)(struct alloclab *lab, size_t size);
	int (*free)(struct alloclab *lab, void *block);
	void *(*realloc)(struct alloclab *lab, void *block, size_t size);
} ours = { alloclab_alloc, alloclab_free, alloclab_realloc };

struct runner {
	struct loop loop;
	struct peer *peer; /* or else: */
	struct alloclab *lab;
};

static __always_inline void *peer_get(void *peer, u32 size)
{
	return ((struct peer *)peer)->malloc(size);
}

static __always_inline void peer_put(void *peer, void *block, u32 size)
{
	((struct peer *)peer)->free(block);
}

static __always_inline void *peer_resize(void *peer, void *block, u32 size)
{
	return ((struct peer *)peer)->realloc(block, size);
}

static __always_inline void *ours_get(void *lab, u32 size)
{
	return ours.alloc(lab, size);
}

static __always_inline void ours_put(void *lab, void *block, u32 size)
{
	ours.free(lab, block);
}

static __always_inline void *ours_resize(void *lab, void *block, u32 size)
{
	return ours.realloc(lab, block, size);
}

/*
 * Each peer gets a copy of the loops, as ours does. In a shared copy each call would have several
 * targets, and the CPU would guess them less well than in any real program.
 */
static int run_side(void *state, u32 side, u64 rounds, u64 *ns)
{
	const struct loop_calls our_calls = { ours_get, ours_put, ours_resize };
	const struct loop_calls peer_calls = { peer_get, peer_put, peer_resize };
	struct runner *runner = state;

	static_assert(ARRAY_SIZE(peers) == 4, "each peer needs a branch here");
	if (runner->peer == &peers[0])
		*ns = loop_run(&runner->loop, peer_calls, &peers[0], side, rounds);
	else if (runner->peer == &peers[1])
		*ns = loop_run(&runner->loop, peer_calls, &peers[1], side, rounds);
	else if (runner->peer == &peers[2])
		*ns = loop_run(&runner->loop, peer_calls, &peers[2], side, rounds);
	else if (runner->peer == &peers[3])
		*ns = loop_run(&runner->loop, peer_calls, &peers[3], side, rounds);
	else
		*ns = loop_run(&runner->loop, our_calls, runner->lab, side, rounds);
	return READ_ONCE(runner->loop.failed) ? -ENOMEM : 0;
}

static void teardown(void *state)
{
	struct runner *runner = state;

	alloclab_close(runner->lab);
	free(runner->loop.slots);
	free(runner);
}

static int setup(const char *allocator, const struct workload *workload, void **state, char *why)
{
	struct runner *runner = must(aligned_alloc(_Alignof(struct runner), sizeof(*runner)));
	struct alloclab_options options = {
		.spec = allocator,
		.size = workload->arena_size,
		.shared = workload->shared || loop_has_two_sides(workload->kind),
	};
	int error;

	*runner = (struct runner){
		.loop = { workload->kind, workload->size, workload->count, workload->steps,
			  xcalloc(loop_slots(workload->kind, workload->count), sizeof(void *)) },
	};
	for (size_t i = 0; i < ARRAY_SIZE(peers); i++)
		if (peers[i].malloc && !strcmp(allocator, peers[i].name))
			runner->peer = &peers[i];
	error = runner->peer ? 0 : alloclab_open(&options, &runner->lab, why);
	if (error)
		teardown(runner);
	else
		*state = runner;
	return error;
}

static const char *const *our_specs(const struct workload *workload)
{
	static const char *const specs[] = { "slab:percpu=on", "slab", "segfit", NULL };

	return specs;
}

static const char *const *peer_names(const struct workload *workload)
{
	return loaded;
}

static void *peer_function(void *library, const struct peer *peer, const char *name)
{
	char *symbol __free(free) = xasprintf("%s%s", peer->prefix, name);

	return dlsym(library, symbol);
}

static void load_peers(struct bench *bench)
{
	size_t count = 0;

	for (struct peer *peer = peers; peer < peers + ARRAY_SIZE(peers); peer++) {
		if (peer->library) {
			void *library =
				bench_load_peer(bench, peer->name, peer->library, peer->package);

			if (!library)
				continue;
			peer->malloc = peer_function(library, peer, "malloc");
			peer->free = peer_function(library, peer, "free");
			peer->realloc = peer_function(library, peer, "realloc");
		}
		loaded[count++] = peer->name;
	}
}

int bench_host(struct bench *bench, char *why)
{
	struct bench_home host = { setup, run_side, teardown, our_specs, peer_names };

	bench_trees(bench);
	load_peers(bench);
	return bench_workloads(bench, &host, why);
}
