// SPDX-License-Identifier: GPL-2.0
/* Well-formed calls from a client that has gone wrong. The kernel's own checks judge the rest. */
#include "stress.h"

#define ARENA_SIZE (64 * KiB + 48)
/* What the debug kernel's compiler puts in a variable that was never set. */
#define UNSET_BY_GCC   0xfefefefefefefefe
#define UNSET_BY_CLANG 0xaaaaaaaaaaaaaaaa

/* No field of a reply can rightly be a kernel address, or the pattern of an unset variable. */
static void require_no_kernel_bytes(const void *reply, size_t size)
{
	for (const u64 *word = reply; size >= sizeof(*word); word++, size -= sizeof(*word)) {
		require(*word >> 48 != 0xffff || *word >> 32 == 0xffffffff);
		require(*word >> 28 != 0xffffffff8 && *word >> 28 != 0xffffffffa);
		require((u32)*word != (u32)UNSET_BY_GCC && *word >> 32 != UNSET_BY_GCC >> 32);
		require(*word != UNSET_BY_CLANG);
	}
}

static void require_zero_after(const char *string, size_t size)
{
	for (size_t i = strlen(string); i < size; i++)
		require(!string[i]);
}

static void walk_from(int fd, u32 kind, u64 cursor, bool inspect)
{
	union alloclab_record records[40];
	struct alloclab_ioc_walk walk = { sizeof(walk), kind, cursor, (uintptr_t)records,
					  ARRAY_SIZE(records) };
	int count = ioctl(fd, ALLOCLAB_IOC_WALK, &walk);

	require(count >= 0);
	/* A bitmap may hold any pattern. */
	if (inspect && kind != ALLOCLAB_WALK_BITMAP)
		require_no_kernel_bytes(records, count * sizeof(*records));
}

static void walk_wildly(int fd, u64 *seed)
{
	for (u32 kind = 0; kind < ALLOCLAB_WALK_END; kind++)
		walk_from(fd, kind,
			  PICK(seed, 0, random_below(seed, ARENA_SIZE), random_next(seed),
			       random_next(seed) >> random_below(seed, 64),
			       random_next(seed) << 56 | random_below(seed, 100)),
			  false);
}

TEST(no_reply_holds_old_kernel_bytes)
{
	for (u32 i = 0; stress_spec(i); i++) {
		struct alloclab_ioc_arena wanted = { .size = ARENA_SIZE, .events = 40 };
		struct alloclab_request requests[20];
		struct alloclab_result results[ARRAY_SIZE(requests)];
		struct alloclab_stats stats;
		struct client_file file;

		snprintf(wanted.spec, sizeof(wanted.spec), "%s", stress_spec(i));
		file = try_arena(ALLOCLAB_IOC_CREATE, wanted);
		assert_true(file.fd >= 0);
		require_zero_after(file.arena.name, sizeof(file.arena.name));
		require_zero_after(file.arena.spec, sizeof(file.arena.spec));
		require_zero_after(file.arena.message, sizeof(file.arena.message));
		for (u32 j = 0; j < ARRAY_SIZE(requests); j++)
			requests[j] = (struct alloclab_request){ 1 + j % (ALLOCLAB_OP_END - 1),
								 .size = 8 };
		for (u32 count = 1; count <= ARRAY_SIZE(requests); count += 3) {
			assert_int_equal(run_batch(file.fd, requests, results, count), count);
			require_no_kernel_bytes(results, count * sizeof(*results));
		}
		stats = stats_of(file.fd);
		require_no_kernel_bytes(&stats, sizeof(stats));
		for (u32 kind = 0; kind < ALLOCLAB_WALK_END; kind++)
			walk_from(file.fd, kind, 0, true);
		close(file.fd);
	}
}

TEST(wild_numbers_and_cursors_leave_each_arena_sound)
{
	u64 seed = first_seed();

	for (u32 i = 0; stress_spec(i); i++) {
		for (u64 arenas = sized(1, 20); arenas; arenas--) {
			struct client_file file = create(stress_spec(i), ARENA_SIZE, arenas % 2);

			for (u64 round = sized(3, 20); round; round--) {
				run_wild_batch(&file, &seed);
				walk_wildly(file.fd, &seed);
			}
			/* Under a guard, stray writes really land, and the check reports them. */
			if (!strstr(file.arena.spec, "guard") && !is_sound(file.fd))
				fail_msg("%s is broken", file.arena.spec);
			close(file.fd);
		}
	}
}

struct scribbler {
	volatile u32 *words;
	u64 seed;
	bool stop;
};

/* Small numbers pass for links and sizes, and so get further than noise does. */
static void scribble(struct scribbler *scribbler)
{
	u64 mask = PICK(&scribbler->seed, 0xff, 0xfff, 0xfff0, U32_MAX),
	    high = PICK(&scribbler->seed, 0, mask);

	for (u32 i = 0; i < ARENA_SIZE / sizeof(u32); i++)
		scribbler->words[i] = random_next(&scribbler->seed) & (i % 2 ? high : mask);
}

static void *keep_scribbling(void *argument)
{
	struct scribbler *scribbler = argument;

	do {
		scribble(scribbler);
		usleep(1000);
	} while (!READ_ONCE(scribbler->stop));
	return NULL;
}

static void use_while_scribbled_on(const struct client_file *file, u64 *seed)
{
	struct scribbler scribbler = { (u32 *)map_arena(file, PROT_WRITE), random_next(seed) };
	struct alloclab_ioc_check check = { sizeof(check) };
	pthread_t thread;

	run_wild_batch(file, seed);
	scribble(&scribbler);
	require(!pthread_create(&thread, NULL, keep_scribbling, &scribbler));
	for (u64 round = sized(3, 20); round; round--) {
		run_wild_batch(file, seed);
		walk_wildly(file->fd, seed);
	}
	stats_of(file->fd);
	require(!ioctl(file->fd, ALLOCLAB_IOC_CHECK, &check));
	require(read_file(DEBUGFS "%s/freelist", file->arena.name));
	require(read_file(DEBUGFS "%s/extents", file->arena.name));
	WRITE_ONCE(scribbler.stop, true);
	pthread_join(thread, NULL);
	munmap((void *)scribbler.words, ARENA_SIZE);
}

TEST(scribbling_over_a_whole_mapping_cannot_harm_the_kernel)
{
	u64 seed = first_seed();

	for (u32 i = 0; stress_spec(i); i++) {
		for (u64 arenas = sized(1, 20); arenas; arenas--) {
			struct client_file file = create(stress_spec(i), ARENA_SIZE, arenas % 2);

			if (!(file.arena.flags & ALLOCLAB_COLLECTED))
				use_while_scribbled_on(&file, &seed);
			close(file.fd);
		}
	}
}
