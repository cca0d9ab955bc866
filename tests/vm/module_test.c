// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading, the parameters and caps, and the exported API. */
#include "guest.h"

/* The arenas in these tests are 64 MiB, which is far more than the rest of the guest takes. */
static bool holds_pages(void)
{
	return read_number("/proc/meminfo", "VmallocUsed:") > 48 * KiB;
}

TEST(another_module_can_use_the_exported_api)
{
	int error;

	new_log();
	error = insert_module("api_user.ko", "");
	if (error)
		fail_msg("%s", new_log());
	assert_fails(remove_module("alloclab"), EWOULDBLOCK);
	assert_ok(remove_module("api_user"));
}

TEST(the_caps_refuse_at_once_and_leave_small_batches_working)
{
	int fd = create("buddy", MiB, 0).fd;
	static struct alloclab_request requests[1000];
	struct alloclab_result results[1000];
	struct client_file refused;

	write_file(PARAMETERS "max_arenas", "3");
	refused = try_create("buddy", KiB, 0);
	write_file(PARAMETERS "max_arenas", "256");
	assert_fails(refused.fd, ENOSPC);
	assert_holds(refused.arena.message, "max_arenas");

	write_file(PARAMETERS "max_memory", "1M\n");
	refused = try_create("buddy", KiB, 0);
	assert_fails(refused.fd, ENOMEM);
	assert_holds(refused.arena.message, "max_memory is 1048576");
	assert_fails(run_batch(fd, requests, results, ARRAY_SIZE(requests)), ENOMEM);
	assert_int_equal(run_one(fd, ALLOC(16)).status, ALLOCLAB_OK);

	/* With no cap to speak of, what the kernel lacks is still refused. */
	write_file(PARAMETERS "max_memory", "64G");
	assert_fails(try_create("bump", 4096 * MiB - 16, 0).fd, ENOMEM);
	assert_int_equal(read_number("/proc/vmstat", "oom_kill"), 0);
	write_file(PARAMETERS "max_memory", "0");
}

TEST(parameters_name_the_arenas_and_unloading_returns_their_pages)
{
	reload("arena=tiny:1K:buddy arena=lab:64M:slab:slab=128,keep=1 max_memory=100M");
	assert_string_equal(read_file(DEBUGFS "arenas"),
			    "id     name                     size allocator\n"
			    "1      tiny                     1024 buddy\n"
			    "2      lab                  67108864 slab:slab=128,keep=1\n");
	assert_int_equal(read_number(DEBUGFS "memory", "max_memory"), 100 * MiB);
	assert_ok(write_file(DEBUGFS "lab/request", "alloc 20"));
	assert_ok(write_file("/sys/kernel/tracing/events/alloclab/enable", "1"));
	assert_true(holds_pages());
	assert_ok(remove_module("alloclab"));
	assert_false(holds_pages());
	assert_int_equal(access(DEBUGFS, F_OK), -1);
}

TEST(a_failed_load_says_why_and_returns_its_pages)
{
	static const struct {
		const char *parameters;
		const char *cause;
	} loads[] = {
		{ "arena=a:64M:buddy arena=b:64M:buddy max_memory=100M", "arena 'b': no room" },
		{ "arena=a:1K:buddy arena=a:1K:slab", "two arenas have that name" },
		{ "arena=slabinfo:1K:buddy", "keeps that name" },
		{ "arena=buddy", "expected NAME:SIZE:SPEC" },
	};

	assert_ok(remove_module("alloclab"));
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		assert_true(insert_module("alloclab.ko", loads[i].parameters) < 0);
		assert_holds(new_log(), loads[i].cause);
		assert_false(holds_pages());
		assert_int_equal(access(DEBUGFS, F_OK), -1);
	}
}
