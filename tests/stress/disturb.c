// SPDX-License-Identifier: GPL-2.0
/* What goes on around the workers. Each disturbance has a thread, which keeps repeating it. */
#include "measure/counters/counters.h"
#include "stress.h"

static struct target *targets;
static u32 target_count;
static bool stopping;

static struct client_file *any_arena(u64 *seed)
{
	return &targets[random_below(seed, target_count)].file;
}

static void read_dumps(u64 *seed)
{
	static const char *const files[] = { "stats", "freelist", "bitmap", "blocks", "extents" };
	const struct client_file *file = any_arena(seed);
	const char *verdict = read_file(DEBUGFS "%s/check", file->arena.name);

	if (strcmp(verdict, "ok\n"))
		printf("# %s: %s", file->arena.spec, verdict);
	require(!strcmp(verdict, "ok\n"));
	require(read_file(DEBUGFS "%s/%s", file->arena.name,
			  files[random_below(seed, ARRAY_SIZE(files))]));
	require(read_file(DEBUGFS "%s", random_below(seed, 2) ? "buddyinfo" : "slabinfo"));
	read_file(DEBUGFS "%s/edges", file->arena.name);
}

static void map_and_unmap(u64 *seed)
{
	const struct client_file *file = any_arena(seed);
	volatile u8 *memory = map_arena(file, PROT_READ);

	for (int i = 0; i < 16; i++)
		(void)memory[random_below(seed, file->arena.size)];
	require(!munmap((void *)memory, file->arena.size));
}

static void attach_and_detach(u64 *seed)
{
	char message[ALLOCLAB_MESSAGE_MAX];
	struct counters_bpf *counters;

	require(!counters_attach(&counters, message));
	usleep(random_below(seed, 200000));
	counters_detach(counters);
}

static void unplug_a_cpu(u64 *seed)
{
	int cpu = 1 + random_below(seed, sysconf(_SC_NPROCESSORS_CONF) - 1);

	require(!set_online(cpu, false));
	usleep(random_below(seed, 200000));
	require(!set_online(cpu, true));
}

static _Noreturn void work_until_killed(int named, const struct client_file *own, u64 *seed)
{
	for (;;) {
		allocate_many(named, 100, 1024);
		run_wild_batch(own, seed);
	}
}

/* The victim is nearly always inside a batch. Its own arena's folder is read as it dies. */
static void kill_a_client(u64 *seed)
{
	struct client_file own = create(any_arena(seed)->arena.spec, 256 * KiB, 0);
	int named = open_named(random_below(seed, 2) ? "buddy" : "slab", 0).fd;
	pid_t victim = fork_child();

	if (!victim)
		work_until_killed(named, &own, seed);
	close(named);
	close(own.fd);
	usleep(random_below(seed, 100000));
	kill(victim, SIGKILL);
	read_file(DEBUGFS "%s/extents", own.arena.name);
	require(wait_for(victim) == 128 + SIGKILL);
}

static struct disturbance {
	const char *name;
	void (*once)(u64 *seed);
	u32 interval; /* in the workers' requests, so that a slow machine is disturbed no more often
		       */
	pthread_t thread;
	u64 times;
} disturbances[] = {
	{ "rounds of dumps", read_dumps, 20000 },
	{ "mappings", map_and_unmap, 10000 },
	{ "eBPF attachments", attach_and_detach, 500000 },
	{ "CPUs offlined", unplug_a_cpu, 200000 },
	{ "clients killed", kill_a_client, 50000 },
};

static void *repeat(void *argument)
{
	struct disturbance *disturbance = argument;
	u64 seed = random_stir(first_seed(), disturbance->name, strlen(disturbance->name));

	do {
		u64 due;

		disturbance->once(&seed);
		disturbance->times++;
		due = READ_ONCE(requests_made) + disturbance->interval / sized(10, 1);
		while (READ_ONCE(requests_made) < due && !READ_ONCE(stopping))
			usleep(100000);
	} while (!READ_ONCE(stopping));
	return NULL;
}

void start_disturbing(struct target *all, u32 count)
{
	targets = all;
	target_count = count;
	for (size_t i = 0; i < ARRAY_SIZE(disturbances); i++)
		require(!pthread_create(&disturbances[i].thread, NULL, repeat, &disturbances[i]));
}

void stop_disturbing(void)
{
	WRITE_ONCE(stopping, true);
	for (size_t i = 0; i < ARRAY_SIZE(disturbances); i++) {
		pthread_join(disturbances[i].thread, NULL);
		printf("# %llu %s\n", disturbances[i].times, disturbances[i].name);
	}
}
