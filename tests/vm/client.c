// SPDX-License-Identifier: GPL-2.0
/* The raw ioctls, so that a test sees just what the module returns. */
#include "guest.h"

int open_device(void)
{
	int fd = open(ALLOCLAB_DEVICE, O_RDWR);

	require(fd >= 0);
	return fd;
}

struct client_file try_arena(unsigned long command, struct alloclab_ioc_arena arena)
{
	struct client_file file = { open_device(), arena };
	int error;

	file.arena.struct_size = sizeof(arena);
	error = outcome(ioctl(file.fd, command, &file.arena));
	if (error) {
		close(file.fd);
		file.fd = error;
	}
	return file;
}

struct client_file try_create(const char *spec, u64 size, u32 flags)
{
	struct alloclab_ioc_arena arena = { .flags = flags, .size = size };

	snprintf(arena.spec, sizeof(arena.spec), "%s", spec);
	return try_arena(ALLOCLAB_IOC_CREATE, arena);
}

static struct client_file must_have_opened(struct client_file file)
{
	if (file.fd < 0)
		printf("# %s\n", file.arena.message);
	require(file.fd >= 0);
	return file;
}

struct client_file create(const char *spec, u64 size, u32 flags)
{
	return must_have_opened(try_create(spec, size, flags));
}

struct client_file open_named(const char *name, u32 flags)
{
	struct alloclab_ioc_arena arena = { .flags = flags };

	snprintf(arena.name, sizeof(arena.name), "%s", name);
	return must_have_opened(try_arena(ALLOCLAB_IOC_OPEN, arena));
}

u8 *map_arena(const struct client_file *file, int protection)
{
	u8 *memory = mmap(NULL, file->arena.size, protection, MAP_SHARED, file->fd, 0);

	require(memory != MAP_FAILED);
	return memory;
}

long run_batch(int fd, const struct alloclab_request *requests, struct alloclab_result *results,
	       u32 count)
{
	struct alloclab_ioc_batch batch = { sizeof(batch), count, (uintptr_t)requests,
					    (uintptr_t)results };

	return outcome(ioctl(fd, ALLOCLAB_IOC_BATCH, &batch));
}

struct alloclab_result run_one(int fd, struct alloclab_request request)
{
	struct alloclab_result result;

	require(run_batch(fd, &request, &result, 1) == 1);
	return result;
}

u64 allocate_many(int fd, u64 size, u64 count)
{
	struct alloclab_request requests[1024];
	struct alloclab_result results[ARRAY_SIZE(requests)];
	u64 got = 0;

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		requests[i] = ALLOC(size);
	while (count) {
		long done =
			run_batch(fd, requests, results, min_t(u64, count, ARRAY_SIZE(requests)));

		require(done >= 0);
		count -= done;
		while (done--)
			got += results[done].status == ALLOCLAB_OK;
	}
	return got;
}

struct alloclab_stats stats_of(int fd)
{
	struct alloclab_ioc_stats reply = { sizeof(reply) };

	require(!ioctl(fd, ALLOCLAB_IOC_STATS, &reply));
	return reply.stats;
}

bool is_sound(int fd)
{
	struct alloclab_ioc_check reply = { sizeof(reply) };

	require(!ioctl(fd, ALLOCLAB_IOC_CHECK, &reply));
	if (*reply.message)
		printf("# %s\n", reply.message);
	return !*reply.message;
}
