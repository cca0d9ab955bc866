// SPDX-License-Identifier: GPL-2.0
/* Mapping an arena. */
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "guest.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)

static long try_map(int fd, size_t length, int protection, int flags, off_t offset)
{
	return mmap(NULL, length, protection, flags, fd, offset) == MAP_FAILED ? -errno : 0;
}

TEST(the_client_and_the_kernel_see_the_same_bytes)
{
	struct client_file file = create("buddy", 4 * MiB, 0);
	u8 *memory = map_arena(&file, READ_WRITE);
	u64 block = run_one(file.fd, ALLOC(16)).offset, moved;

	run_one(file.fd, ALLOC(16));
	memcpy(memory + block, "carried", 8);
	moved = run_one(file.fd, (struct alloclab_request){ ALLOCLAB_REALLOC, .block = block,
							    .size = 2 * MiB })
			.offset;
	assert_int_equal(moved, 2 * MiB);
	assert_string_equal((char *)memory + moved, "carried");
	run_one(file.fd, (struct alloclab_request){ ALLOCLAB_WRITE, .fill = 7, .block = moved,
						    .at = 2 * MiB - 1, .size = 1 });
	assert_int_equal(memory[4 * MiB - 1], 7);
	munmap(memory, 4 * MiB);
}

TEST(a_mapping_must_be_shared_and_inside_the_arena)
{
	size_t page = getpagesize();
	struct client_file file = create("buddy", page + 16, 0);
	u8 *memory = map_arena(&file, PROT_READ);

	assert_fails(try_map(open_device(), page, PROT_READ, MAP_SHARED, 0), ENXIO);
	assert_fails(try_map(file.fd, page, PROT_READ, MAP_PRIVATE, 0), EINVAL);
	assert_fails(try_map(file.fd, 3 * page, PROT_READ, MAP_SHARED, 0), EINVAL);
	assert_fails(try_map(file.fd, page, PROT_READ, MAP_SHARED, 2 * page), EINVAL);
	assert_ptr_equal(mremap(memory, 2 * page, 3 * page, MREMAP_MAYMOVE), MAP_FAILED);
	munmap(memory, 2 * page);
}

TEST(a_mapping_keeps_its_arena_alive)
{
	u64 before = reserved_bytes();
	struct client_file file = create("slab", MiB, 0);
	u8 *memory = map_arena(&file, READ_WRITE);

	close(file.fd);
	memory[MiB - 1] = 1;
	assert_string_equal(read_file(DEBUGFS "%s/check", file.arena.name), "ok\n");
	assert_fails(remove_module("alloclab"), EWOULDBLOCK);
	munmap(memory, MiB);
	assert_null(read_file(DEBUGFS "%s/check", file.arena.name));
	assert_int_equal(reserved_bytes(), before);
}

TEST(a_collected_arena_cannot_be_mapped_for_writing)
{
	struct client_file file = create("marksweep", MiB, 0);
	u8 *memory = map_arena(&file, PROT_READ);

	assert_true(file.arena.flags & ALLOCLAB_COLLECTED);
	assert_fails(try_map(file.fd, MiB, READ_WRITE, MAP_SHARED, 0), EACCES);
	assert_fails(outcome(mprotect(memory, MiB, READ_WRITE)), EACCES);
	munmap(memory, MiB);
}

TEST(a_fresh_arena_is_zero_to_the_end_of_its_last_page)
{
	static const u64 sizes[] = { 16, 100 * KiB + 16, 2 * MiB };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		struct client_file file = create("buddy", sizes[i / 2], 0);
		u64 length = ALIGN(file.arena.size, getpagesize());
		u8 *memory = map_arena(&file, READ_WRITE);

		assert_true(!memory[0] && !memcmp(memory, memory + 1, length - 1));
		memset(memory, 0xee, length);
		munmap(memory, length);
		close(file.fd);
	}
}

static long futex(void *word, int op, u32 value)
{
	return outcome(syscall(SYS_futex, word, op, value, NULL, NULL, 0));
}

TEST(a_futex_is_the_same_in_each_mapping_of_its_block_and_nowhere_else)
{
	struct client_file file = open_named("buddy", 0), other = open_named("slab", 0);
	u8 *memory = map_arena(&file, READ_WRITE), *elsewhere = map_arena(&other, READ_WRITE);
	u64 block = run_one(file.fd, ALLOC(sizeof(u32))).offset;
	pid_t child;

	memset(memory + block, 0, sizeof(u32));
	assert_fails(futex(memory + block, FUTEX_WAIT, 1), EAGAIN);
	child = fork_child();
	if (!child) {
		struct client_file own = open_named("buddy", 0);

		_exit(futex(map_arena(&own, PROT_READ) + block, FUTEX_WAIT, 0) != 0);
	}
	/* Moving the waiter to where it already is counts it, and does not wake it. */
	while (!syscall(SYS_futex, memory + block, FUTEX_CMP_REQUEUE, 0, 1, memory + block, 0))
		usleep(1000);
	assert_int_equal(futex(elsewhere + block, FUTEX_WAKE, 1), 0);
	assert_int_equal(futex(memory + (block ^ getpagesize()), FUTEX_WAKE, 1), 0);
	assert_int_equal(futex(memory + block, FUTEX_WAKE, 1), 1);
	assert_int_equal(wait_for(child), 0);
	munmap(memory, file.arena.size);
	munmap(elsewhere, other.arena.size);
}

TEST(a_mutex_in_a_block_is_shared_between_processes)
{
	struct client_file file = create("buddy", 2 * MiB, 0);
	pthread_mutex_t *mutex = (void *)map_arena(&file, READ_WRITE);
	pthread_mutexattr_t shared;
	u32 held;
	pid_t child;

	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(mutex, &shared);
	pthread_mutex_lock(mutex);
	held = *(u32 *)mutex;
	child = fork_child();
	if (!child)
		_exit(pthread_mutex_lock(mutex));
	/* A waiter marks the mutex's first word. */
	while (READ_ONCE(*(u32 *)mutex) == held)
		usleep(1000);
	assert_int_equal(pthread_mutex_unlock(mutex), 0);
	assert_int_equal(wait_for(child), 0);
	munmap(mutex, 2 * MiB);
}

TEST(a_page_that_a_pipe_holds_may_outlive_its_arena)
{
	struct client_file file = create("buddy", 64 * KiB, 0);
	struct iovec bytes = { map_arena(&file, READ_WRITE), sizeof("spliced") };
	char got[sizeof("spliced")];
	int ends[2];

	memcpy(bytes.iov_base, "spliced", bytes.iov_len);
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(vmsplice(ends[1], &bytes, 1, 0), sizeof(got));
	munmap(bytes.iov_base, 64 * KiB);
	close(file.fd);
	assert_int_equal(read(ends[0], got, sizeof(got)), sizeof(got));
	assert_string_equal(got, "spliced");
}
