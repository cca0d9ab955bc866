// SPDX-License-Identifier: GPL-2.0
/* The ioctl ABI. */
#include <sys/stat.h>
#include <sys/time.h>

#include "guest.h"

static struct alloclab_request requests[ALLOCLAB_MAX_BATCH];
static struct alloclab_result results[ALLOCLAB_MAX_BATCH];

TEST(only_root_may_open_the_device)
{
	struct stat device;

	assert_int_equal(stat(ALLOCLAB_DEVICE, &device), 0);
	assert_int_equal(device.st_mode, S_IFCHR | 0600);
}

TEST(an_argument_may_grow_if_its_new_fields_are_zero)
{
	u32 argument[3] = { sizeof(argument) };
	int fd = open_device();

	assert_int_equal(ioctl(fd, ALLOCLAB_IOC_VERSION, argument), 0);
	assert_int_equal(argument[1], ALLOCLAB_ABI_VERSION);
	argument[2] = 1;
	assert_fails(outcome(ioctl(fd, ALLOCLAB_IOC_VERSION, argument)), E2BIG);
	argument[0] = 4;
	assert_fails(outcome(ioctl(fd, ALLOCLAB_IOC_VERSION, argument)), EINVAL);
	assert_fails(outcome(ioctl(fd, ALLOCLAB_IOC_CLAIM + 1, argument)), ENOTTY);
}

TEST(a_file_serves_exactly_one_arena)
{
	struct client_file file = create("buddy", KiB, 0);

	assert_fails(run_batch(open_device(), requests, results, 0), ENXIO);
	assert_fails(outcome(ioctl(file.fd, ALLOCLAB_IOC_CREATE, &file.arena)), EBUSY);
	assert_string_equal(file.arena.message, "this file already has an arena");
}

TEST(a_refused_arena_comes_with_its_cause)
{
	struct client_file mine = create("buddy", KiB, 0), other;

	other = try_create("budy", KiB, 0);
	assert_true(other.fd < 0);
	assert_holds(other.arena.message, "buddy");
	other = try_create("buddy", 15, 0);
	assert_fails(other.fd, EINVAL);
	assert_holds(other.arena.message, "16 bytes");
	assert_fails(try_create("buddy", KiB, 1U << 20).fd, EINVAL);

	/* Another file's arena cannot be opened, even by its name. */
	other = try_arena(ALLOCLAB_IOC_OPEN, mine.arena);
	assert_fails(other.fd, ENOENT);
	assert_holds(other.arena.message, "buddy slab");
}

TEST(each_request_gets_its_own_status)
{
	struct alloclab_request batch[] = { ALLOC(20),	     ALLOC(2 * KiB),  FREE(8),
					    FREE_EARLIER(0), FREE_EARLIER(0), ALLOC(100) };
	static const u32 expected[] = { ALLOCLAB_OK, ALLOCLAB_NO_MEMORY,   ALLOCLAB_INVALID_FREE,
					ALLOCLAB_OK, ALLOCLAB_DOUBLE_FREE, ALLOCLAB_OK };
	int fd = create("buddy", KiB, 0).fd;

	assert_int_equal(run_batch(fd, batch, results, ARRAY_SIZE(batch)), ARRAY_SIZE(batch));
	for (size_t i = 0; i < ARRAY_SIZE(batch); i++)
		assert_int_equal(results[i].status, expected[i]);
	assert_int_equal(results[5].size, 128);
}

TEST(a_malformed_batch_runs_nothing)
{
	void *read_only = mmap(NULL, 4 * KiB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = create("buddy", MiB, 0).fd;

	for (u32 i = 0; i < 100; i++)
		requests[i] = ALLOC(16);
	assert_fails(run_batch(fd, requests, read_only, 100), EFAULT);
	assert_fails(run_batch(fd, NULL, results, 100), EFAULT);
	assert_fails(run_batch(fd, requests, results, ALLOCLAB_MAX_BATCH + 1), E2BIG);
	requests[99] = FREE_EARLIER(99);
	assert_fails(run_batch(fd, requests, results, 100), EINVAL);
	assert_int_equal(stats_of(fd).allocs, 0);
}

static void ignore(int number)
{
}

TEST(an_interrupted_batch_says_how_far_it_got)
{
	struct itimerval often = { { .tv_usec = 10000 }, { .tv_usec = 10000 } };
	int fd = create("buddy", 4 * MiB, 0).fd;
	long done;

	/* Each write takes long. SA_RESTART shows that the batch does not start again. */
	requests[0] = ALLOC(16);
	requests[1] = ALLOC(2 * MiB);
	for (u32 i = 2; i < ALLOCLAB_MAX_BATCH; i++)
		requests[i] = (struct alloclab_request){ ALLOCLAB_WRITE, ALLOCLAB_EARLIER,
							 .block = 1, .size = 2 * MiB };
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore, .sa_flags = SA_RESTART },
		  NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	done = run_batch(fd, requests, results, ALLOCLAB_MAX_BATCH);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);

	assert_in_range(done, 1, ALLOCLAB_MAX_BATCH - 1);
	assert_int_equal(stats_of(fd).allocs, min_t(u64, done, 2));
}

static void run_through_library(enum alloclab_home home, const char *spec, u32 count,
				struct alloclab_result *into)
{
	struct alloclab *lab = open_arena(.home = home, .spec = spec, .size = 100 * KiB);

	assert_int_equal(alloclab_run(lab, requests, into, count), count);
	assert_ok(alloclab_check(lab, why));
	alloclab_close(lab);
}

TEST(both_homes_give_the_same_results)
{
	static const char *const specs[] = { "buddy", "slab", "slab:percpu=on", "freelist" };
	const u32 count = 1000;
	u64 seed = 1;

	run_on(0);
	for (u32 i = 0; i < count; i++)
		requests[i] = i % 3 == 2 ? FREE_EARLIER(random_below(&seed, i)) :
					   ALLOC(random_below(&seed, 600));
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		run_through_library(ALLOCLAB_HOST, specs[i], count, results);
		run_through_library(ALLOCLAB_KERNEL, specs[i], count, results + count);
		assert_memory_equal(results, results + count, count * sizeof(*results));
	}
}

static long walk(int fd, u32 kind, u64 *cursor, union alloclab_record *records, u32 capacity)
{
	struct alloclab_ioc_walk call = { sizeof(call), kind, *cursor, (uintptr_t)records,
					  capacity };
	long count = outcome(ioctl(fd, ALLOCLAB_IOC_WALK, &call));

	*cursor = call.cursor;
	return count;
}

TEST(a_walk_goes_on_from_its_cursor)
{
	int fd = create("buddy", MiB, ALLOCLAB_LEDGER).fd;
	union alloclab_record records[100];
	u64 cursor = 0;

	allocate_many(fd, 20, 130);
	assert_int_equal(walk(fd, ALLOCLAB_WALK_BLOCKS, &cursor, records, 100), 100);
	assert_int_equal(walk(fd, ALLOCLAB_WALK_BLOCKS, &cursor, records, 100), 30);
	assert_int_equal(records[29].extent.offset, 129 * 32);
	assert_int_equal(records[29].extent.requested, 20);
	assert_int_equal(records[29].extent.origin.pid, getpid());
	assert_int_equal(walk(fd, ALLOCLAB_WALK_BLOCKS, &cursor, records, 100), 0);
	assert_fails(walk(fd, ALLOCLAB_WALK_END, &cursor, records, 100), EINVAL);
}

TEST(a_named_arena_logs_events_while_a_file_wants_them)
{
	struct alloclab_ioc_arena wanted = { .name = "buddy", .events = 100 };
	int reader = try_arena(ALLOCLAB_IOC_OPEN, wanted).fd, user = open_named("buddy", 0).fd;
	union alloclab_record records[100];
	u64 cursor = 0;
	long count;

	run_one(user, ALLOC(20));
	count = walk(reader, ALLOCLAB_WALK_EVENTS, &cursor, records, 100);
	assert_in_range(count, 1, 100);
	assert_int_equal(records[count - 1].event.type, ALLOCLAB_EVENT_ALLOC);
	close(reader);
	run_one(user, ALLOC(20));
	cursor = 0;
	assert_int_equal(walk(user, ALLOCLAB_WALK_EVENTS, &cursor, records, 100), 0);
}

TEST(a_32_bit_client_works)
{
	assert_int_equal(system("./client32"), 0);
}
