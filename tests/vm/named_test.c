// SPDX-License-Identifier: GPL-2.0
/* Clients that share a named arena: what each leaves behind, and whose roots are whose. */
#include "guest.h"

#define NEW(number) ((struct alloclab_request){ ALLOCLAB_NEW, .root = (number) })
#define DROP(number) \
	((struct alloclab_request){ ALLOCLAB_LET, .root = (number), .source = ALLOCLAB_NONE })

TEST(closing_frees_the_blocks_of_that_file_unless_it_leaves_them)
{
	int leaver = open_named("slab", ALLOCLAB_LEAVE).fd, tidy = open_named("slab", 0).fd;
	int other = open_named("slab", 0).fd;
	u64 left = run_one(leaver, ALLOC(20)).offset;

	allocate_many(tidy, 20, 50);
	allocate_many(other, 20, 2);
	close(tidy);
	close(leaver);
	assert_int_equal(stats_of(other).live_blocks, 3);
	assert_int_equal(run_one(other, FREE(left)).status, ALLOCLAB_OK);
}

TEST(a_killed_client_leaks_nothing)
{
	int watcher = open_named("slab", 0).fd;
	pid_t child = fork_child();

	if (!child) {
		struct client_file own = create("buddy", MiB, 0);
		int named = open_named("slab", 0).fd;

		*map_arena(&own, PROT_WRITE) = 1;
		for (;;)
			allocate_many(named, 4 * KiB, 1000);
	}
	while (!stats_of(watcher).live_blocks)
		usleep(1000);
	assert_holds(read_file(DEBUGFS "arenas"), "arena-");
	kill(child, SIGKILL);
	assert_int_equal(wait_for(child), 128 + SIGKILL);
	assert_int_equal(stats_of(watcher).live_blocks, 0);
	assert_null(strstr(read_file(DEBUGFS "arenas"), "arena-"));
	assert_true(is_sound(watcher));
}

TEST(a_killed_clients_room_in_the_ledger_comes_back)
{
	u64 empty, before;
	pid_t child;
	int stayer;

	reload("arena=slab:1M:slab");
	empty = reserved_bytes();
	stayer = open_named("slab", 0).fd;
	allocate_many(stayer, 20, 3);
	before = reserved_bytes();
	child = fork_child();
	if (!child) {
		allocate_many(open_named("slab", 0).fd, 16, 3000);
		require(reserved_bytes() > before + 200 * KiB);
		raise(SIGKILL);
	}
	assert_int_equal(wait_for(child), 128 + SIGKILL);
	assert_int_equal(reserved_bytes(), before);
	assert_int_equal(stats_of(stayer).live_blocks, 3);
	assert_true(is_sound(stayer));
	close(stayer);
	assert_int_equal(reserved_bytes(), empty);
	assert_ok(remove_module("alloclab"));
}

TEST(a_large_ledger_shrinks_while_its_client_stays)
{
	static struct alloclab_request frees[20000];
	static struct alloclab_result results[ARRAY_SIZE(frees)];
	int fd = create("pool:size=16", MiB, ALLOCLAB_LEDGER).fd;
	u64 peak;

	allocate_many(fd, 16, ARRAY_SIZE(frees) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(frees); i++)
		frees[i] = FREE(16 * i);
	/* This makes the batch's own buffer as large as it will be. */
	assert_fails(run_batch(fd, NULL, results, ARRAY_SIZE(frees)), EFAULT);
	peak = reserved_bytes();
	assert_int_equal(run_batch(fd, frees, results, ARRAY_SIZE(frees)), ARRAY_SIZE(frees));
	assert_in_range(peak - reserved_bytes(), 1536 * KiB, 2 * MiB);
	assert_int_equal(stats_of(fd).live_blocks, 1);
	assert_true(is_sound(fd));
}

TEST(the_room_of_nil_roots_comes_back_and_the_others_stay)
{
	u64 before;
	int fd;

	reload("arena=heap:4K:marksweep");
	assert_ok(write_file(DEBUGFS "heap/request", "new 3\n"));
	before = reserved_bytes();
	fd = open_named("heap", 0).fd;
	run_one(fd, NEW(50000));
	run_one(fd, DROP(50000));
	close(fd);
	assert_int_equal(reserved_bytes(), before);
	assert_ok(write_file(DEBUGFS "heap/request", "let 50000 nil\n"));
	assert_int_equal(reserved_bytes(), before);
	assert_string_equal(read_file(DEBUGFS "heap/edges"), "root 3 -> 0\n");
	assert_ok(remove_module("alloclab"));
}

static void assert_claims(int fd, u64 from, u32 wanted, u64 first, long count)
{
	struct alloclab_ioc_claim claim = { sizeof(claim), wanted, from };

	assert_int_equal(outcome(ioctl(fd, ALLOCLAB_IOC_CLAIM, &claim)), count);
	assert_int_equal(claim.first, first);
}

TEST(a_claim_gets_only_roots_that_nobody_is_using)
{
	int early, late;

	reload("arena=heap:4K:marksweep arena=slab:64K:slab");
	early = open_named("heap", 0).fd;
	late = open_named("heap", 0).fd;
	run_one(early, NEW(2));
	assert_claims(early, 0, 4, 0, 2);
	assert_claims(late, 0, 4, 3, 4);
	run_one(early, NEW(0));
	close(early);
	assert_claims(late, 0, 4, 1, 1);

	assert_claims(late, ALLOCLAB_MAX_ROOTS - 1, U32_MAX, ALLOCLAB_MAX_ROOTS - 1, 1);
	assert_claims(late, ALLOCLAB_MAX_ROOTS - 1, 1, ALLOCLAB_MAX_ROOTS, 0);
	assert_claims(late, U64_MAX, 1, U64_MAX, 0);
	assert_claims(late, 0, 0, 0, -EINVAL);
	close(late);
	late = open_named("slab", 0).fd;
	assert_claims(late, 0, 1, 0, -EOPNOTSUPP);
	close(late);
	assert_ok(remove_module("alloclab"));
}
