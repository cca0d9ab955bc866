// SPDX-License-Identifier: GPL-2.0
/* A kernel that is short of memory, by fault injection or really, and the hunt for leaks after. */
#include "stress.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"
#define SMALL	 "arena=buddy:64K:buddy arena=slab:64K:slab:percpu=on"

static int fail_nth_file;
static u64 injected;

/* By default the kernel spares allocations that may sleep, which are all of ours. */
static void allow_injection(void)
{
	static const char *const switches[] = {
		"failslab/ignore-gfp-wait",	   "failslab/verbose",
		"fail_page_alloc/ignore-gfp-wait", "fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/min-order",	   "fail_page_alloc/verbose",
		"fail_usercopy/verbose",
	};

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
		char *path __free(free) = xasprintf("/sys/kernel/debug/%s", switches[i]);

		require(!write_file(path, "0"));
	}
	fail_nth_file = open("/proc/thread-self/fail-nth", O_RDWR);
	require(fail_nth_file >= 0);
	injected = 0;
}

/* This thread's nth allocation or user copy from now will fail. */
static void arm(u32 nth)
{
	char text[16];

	require(write(fail_nth_file, text, sprintf(text, "%u", nth)) > 0);
}

/* Returns whether the fault came. If it comes while we are asking, it was still due. */
static bool disarm(void)
{
	char left[16] = "";
	bool came = pread(fail_nth_file, left, sizeof(left) - 1, 0) > 0 && atoi(left) == 0;

	while (write(fail_nth_file, "0", 1) < 0)
		continue;
	injected += came;
	return came;
}

/* Everything that a client does, as far as it gets. A batch's growing ledger or roots may fail. */
static void use_device(unsigned long command, const char *spec, u32 nth)
{
	struct alloclab_ioc_arena arena = { sizeof(arena), ALLOCLAB_LEDGER, 8 * KiB, 8,
					    .name = "slab" };
	struct alloclab_request requests[8] = { ALLOC(20), { ALLOCLAB_NEW, .root = 300 } };
	struct alloclab_result results[ARRAY_SIZE(requests)];
	long error;
	int fd;

	for (u32 i = 2; i < ARRAY_SIZE(requests); i++)
		requests[i] =
			(struct alloclab_request){ i % 2 ? ALLOCLAB_COLLECT : ALLOCLAB_ALLOC };
	snprintf(arena.spec, sizeof(arena.spec), "%s", spec);
	arm(nth);
	error = fd = outcome(open(ALLOCLAB_DEVICE, O_RDWR));
	if (error >= 0)
		error = outcome(ioctl(fd, command, &arena));
	if (error >= 0)
		error = run_batch(fd, requests, results, ARRAY_SIZE(requests));
	require(disarm() ? error >= 0 || error == -ENOMEM || error == -EFAULT : error >= 0);
	require(error < 0 || is_sound(fd));
	close(fd);
}

static void fail_each_in_turn(unsigned long command, const char *spec)
{
	u64 reserved = reserved_bytes(), before;
	u32 nth = 0;

	do {
		before = injected;
		use_device(command, spec, ++nth);
		assert_int_equal(reserved_bytes(), reserved);
	} while (injected > before);
}

TEST(each_allocation_of_a_client_may_fail)
{
	reload(SMALL);
	allow_injection();
	fail_each_in_turn(ALLOCLAB_IOC_OPEN, "");
	fail_each_in_turn(ALLOCLAB_IOC_CREATE, "slab:percpu=on");
	for (u32 i = 0; sized(false, true) && stress_spec(i); i++)
		fail_each_in_turn(ALLOCLAB_IOC_CREATE, stress_spec(i));
	printf("# %llu faults\n", injected);
	assert_true(injected > 20);
	assert_null(strstr(read_file(DEBUGFS "arenas"), "arena-"));
	assert_int_equal(read_number(DEBUGFS "slab/stats", "live_blocks"), 0);
}

/* fail_load.ko arms the fault once the kernel has linked a module, just before it starts it. */
TEST(each_allocation_of_a_load_may_fail)
{
	u64 seed = first_seed(), refused = 0;
	bool came = true;

	reload("arena=");
	assert_ok(remove_module("alloclab"));
	allow_injection();
	assert_ok(insert_module("fail_load.ko", ""));
	for (u32 nth = 1; came; nth += sized(30 + random_below(&seed, 40), 1)) {
		char *text __free(free) = xasprintf("%u", nth);
		int error;

		assert_ok(write_file("/sys/module/fail_load/parameters/nth", text));
		error = insert_module("alloclab.ko", SMALL);
		came = disarm();
		assert_true(!error || came);
		assert_int_equal(remove_module("alloclab"), error ? -ENOENT : 0);
		assert_int_equal(access(DEBUGFS, F_OK) + access(ALLOCLAB_DEVICE, F_OK), -2);
		refused += error != 0;
	}
	assert_ok(remove_module("fail_load"));
	printf("# %llu faults, of which %llu failed the load\n", injected, refused);
	assert_true(refused > 0);
}

TEST(taking_all_memory_never_wakes_the_oom_killer)
{
	u64 taken = 0;

	reload(sized(false, true) ? "arena= max_memory=64G" : "arena= max_memory=8M");
	for (u64 size = 256 * MiB; size >= MiB; size /= 2)
		while (try_create("bump", size, 0).fd >= 0)
			taken += size;
	printf("# %llu MiB taken, of %llu\n", taken / MiB,
	       read_number("/proc/meminfo", "MemTotal:") / KiB);
	assert_true(taken > 0);
	assert_int_equal(read_number("/proc/vmstat", "oom_kill"), 0);
}

/* kmemleak reports an object once it is five seconds old, and unchanged between two scans. */
static const char *scan_for_leaks(void)
{
	require(!write_file(KMEMLEAK, "scan"));
	sleep(6);
	require(!write_file(KMEMLEAK, "scan"));
	return read_file(KMEMLEAK);
}

/* This is the last test, so the scan, which only a full run has time for, covers all the others. */
TEST(loads_and_unloads_leave_nothing_behind)
{
	u64 loads = sized(2, 200);

	for (u64 i = 0; i < loads; i++) {
		int fd;

		reload(SMALL);
		assert_ok(write_file(DEBUGFS "slab/request", "alloc 20"));
		fd = create("slab:percpu=on", MiB, 0).fd;
		allocate_many(fd, 20, 100);
		assert_fails(remove_module("alloclab"), EWOULDBLOCK);
		close(fd);
	}
	assert_ok(remove_module("alloclab"));
	printf("# %llu loads\n", loads);
	assert_int_equal(access(DEBUGFS, F_OK), -1);
	if (sized(false, true))
		assert_string_equal(scan_for_leaks(), "");
}
