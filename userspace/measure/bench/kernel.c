// SPDX-License-Identifier: GPL-2.0
/* The kernel's benchmarks, as run inside a guest that has alloclab_bench.ko loaded. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "bench/abi.h"
#include "measure/bench/workloads.h"
#include "lib/alloclab.h"
#include "util/memory.h"

#define DEVICE "/dev/" BENCH_DEVICE_NAME
#define BATCH  256

/* An allocator, kept from one workload to the next, as reserving an arena is slow when emulated. */
struct runner {
	struct bench_choice choice;
	int fd;
	bool busy;
	struct runner *next;
};

static struct runner *runners;

static void close_runner(struct runner **link)
{
	struct runner *runner = *link;

	*link = runner->next;
	close(runner->fd);
	free(runner);
}

static bool suits(const struct runner *runner, const char *allocator, u64 arena_size)
{
	return !strcmp(runner->choice.allocator, allocator) &&
	       runner->choice.arena_size == arena_size;
}

static int open_runner(const char *allocator, u64 arena_size, char *why)
{
	struct runner *runner = xcalloc(1, sizeof(*runner));
	int error;

	runner->next = runners;
	runners = runner;
	runner->choice.arena_size = arena_size;
	snprintf(runner->choice.allocator, sizeof(runner->choice.allocator), "%s", allocator);
	runner->fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (runner->fd >= 0 && !ioctl(runner->fd, BENCH_CHOOSE, &runner->choice))
		return 0;
	error = errno;
	return explain(why, -error, "%s: %s", allocator,
		       runner->choice.message[0] ? runner->choice.message : strerror(error));
}

/* Gives back the memory of those that are not being timed, if it needs larger arenas. */
static void close_idle(u64 arena_size)
{
	for (struct runner **link = &runners; *link;) {
		if ((*link)->busy || (*link)->choice.arena_size == arena_size)
			link = &(*link)->next;
		else
			close_runner(link);
	}
}

static int setup(const char *allocator, const struct workload *workload, void **state, char *why)
{
	struct bench_load load = { workload->kind, workload->size, workload->count,
				   (unsigned long)workload->steps };
	struct runner *runner;
	int error;

	close_idle(workload->arena_size);
	runner = runners;
	while (runner && (runner->busy || !suits(runner, allocator, workload->arena_size)))
		runner = runner->next;
	if (!runner) {
		error = open_runner(allocator, workload->arena_size, why);
		if (error)
			return error;
		runner = runners;
	}
	if (ioctl(runner->fd, BENCH_LOAD, &load))
		return explain(why, -EIO, "cannot load %s: %s", workload->name, strerror(errno));
	runner->busy = true;
	*state = runner;
	return 0;
}

static int run_side(void *state, u32 side, u64 rounds, u64 *ns)
{
	struct bench_run run = { rounds, side };

	if (ioctl(((struct runner *)state)->fd, BENCH_RUN, &run))
		return -errno;
	*ns = run.ns;
	return 0;
}

static void teardown(void *state)
{
	((struct runner *)state)->busy = false;
}

static const char *const *our_specs(const struct workload *workload)
{
	static const char *const for_pages[] = { "buddy:min=4K,percpu=on", "buddy:min=4K", NULL };
	static const char *const for_objects[] = { "slab:percpu=on", "slab", NULL };

	return workload->pages ? for_pages : for_objects;
}

static const char *const *peer_names(const struct workload *workload)
{
	static const char *const for_pages[] = { "alloc_pages", "gen_pool", NULL };
	static const char *const for_one_size[] = { "kmalloc", "kmem_cache", NULL };
	static const char *const for_any_size[] = { "kmalloc", NULL };

	return workload->pages ? for_pages : workload->size ? for_one_size : for_any_size;
}

/* ---- Requests from userspace: batches, beside one null ioctl for each request ---- */

static int run_null_ioctls(void *state, u64 rounds, u64 *ns, u64 *ops)
{
	u64 start = ktime_get_ns();
	int failed = 0;

	*ops = rounds * BATCH;
	for (u64 i = 0; i < *ops; i++)
		failed |= ioctl(*(int *)state, BENCH_NOTHING, 0);
	*ns = ktime_get_ns() - start;
	return failed ? -errno : 0;
}

/* Half of each batch allocates, and the other half frees those blocks. */
static int run_batches(void *lab, u64 rounds, u64 *ns, u64 *ops)
{
	static struct alloclab_request requests[BATCH];
	static struct alloclab_result results[BATCH];
	bool failed = false;
	u64 start;

	for (u32 i = 0; i < BATCH / 2; i++) {
		requests[i] = (struct alloclab_request){ ALLOCLAB_ALLOC, .size = 64 };
		requests[BATCH / 2 + i] =
			(struct alloclab_request){ ALLOCLAB_FREE, ALLOCLAB_EARLIER, .block = i };
	}
	start = ktime_get_ns();
	for (u64 round = 0; round < rounds; round++)
		failed |= alloclab_run(lab, requests, results, BATCH) != BATCH;
	*ns = ktime_get_ns() - start;
	*ops = rounds * BATCH;
	for (u32 i = 0; i < BATCH; i++)
		failed |= results[i].status != ALLOCLAB_OK;
	return failed ? -ENOMEM : 0;
}

static int time_ioctls(struct bench *bench, char *why)
{
	const char *const *spec = bench->specs ?: our_specs(&(struct workload){ 0 });
	struct alloclab_options options = { ALLOCLAB_KERNEL, .size = 16 << 20 };
	VECTOR(struct candidate) candidates = { 0 };
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC), error = 0;

	for (; *spec && !error; spec++) {
		struct alloclab *lab = NULL;

		options.spec = *spec;
		error = alloclab_open(&options, &lab, why);
		*vector_push(&candidates) =
			(struct candidate){ "ioctl-256", *spec, false, run_batches, lab };
	}
	*vector_push(&candidates) =
		(struct candidate){ "ioctl-256", "null-ioctl", true, run_null_ioctls, &fd };
	if (!error)
		bench_sample(bench, candidates.items, candidates.count, bench->samples);
	for (size_t i = 0; i + 1 < candidates.count; i++)
		alloclab_close(candidates.items[i].state);
	free(candidates.items);
	close(fd);
	return error;
}

int bench_kernel(struct bench *bench, char *why)
{
	struct bench_home kernel = { setup,	run_side,   teardown,
				     our_specs, peer_names, .has_pages = true };
	int error;

	if (access(DEVICE, F_OK))
		return bench_in_guests(bench, why);
	error = bench_workloads(bench, &kernel, why);
	while (runners)
		close_runner(&runners);
	return error || !bench_wants(bench, "ioctl-256") ? error : time_ioctls(bench, why);
}
