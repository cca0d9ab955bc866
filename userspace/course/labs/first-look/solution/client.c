// SPDX-License-Identifier: GPL-2.0
/*
 * A client of /dev/alloclab that keeps notes in the arena called mine.
 *
 *   client put TEXT      stores TEXT in a new block, and prints the block's offset
 *   client get OFFSET    prints the text that is there
 *   client free OFFSET   frees the block, and prints the status as a number
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "alloclab.h"

static int device;
static size_t arena_size;

/* Sets both of the above. */
static void open_arena(void)
{
	// SOLUTION BEGIN
	struct alloclab_ioc_arena arena = { .struct_size = sizeof(arena),
					    .flags = ALLOCLAB_LEAVE,
					    .name = "mine" };

	device = open(ALLOCLAB_DEVICE, O_RDWR);
	if (device < 0 || ioctl(device, ALLOCLAB_IOC_OPEN, &arena) < 0)
		err(1, "cannot open the arena");
	arena_size = arena.size;
	// SKELETON: errx(1, "TODO, step 4");
	// SOLUTION END
}

/* Runs a batch of one request. */
static struct alloclab_result run(struct alloclab_request request)
{
	struct alloclab_result result = { 0 };
	// SOLUTION BEGIN
	struct alloclab_ioc_batch batch = { .struct_size = sizeof(batch),
					    .count = 1,
					    .requests = (uintptr_t)&request,
					    .results = (uintptr_t)&result };

	if (ioctl(device, ALLOCLAB_IOC_BATCH, &batch) != 1)
		err(1, "the batch did not run");
	// SKELETON:
	// SKELETON: errx(1, "TODO, step 4");
	// SOLUTION END
	return result;
}

/* The arena's first byte, in this process. */
static char *map_arena(void)
{
	// SOLUTION BEGIN
	char *memory = mmap(NULL, arena_size, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot map the arena");
	return memory;
	// SKELETON: errx(1, "TODO, step 5");
	// SOLUTION END
}

/* If the arena has no room, exits with status 1. */
static void put(const char *text)
{
	// SOLUTION BEGIN
	size_t size = strlen(text) + 1;
	struct alloclab_result block =
		run((struct alloclab_request){ .op = ALLOCLAB_ALLOC, .size = size });

	if (block.status != ALLOCLAB_OK)
		errx(1, "no room for %zu bytes", size);
	memcpy(map_arena() + block.offset, text, size);
	printf("%llu\n", block.offset);
	// SKELETON: errx(1, "TODO, step 6");
	// SOLUTION END
}

int main(int argc, char **argv)
{
	__u64 offset = argc == 3 ? strtoull(argv[2], NULL, 0) : 0;
	struct alloclab_request free_it = { .op = ALLOCLAB_FREE, .block = offset };

	if (argc != 3)
		errx(2, "usage: client put TEXT | get OFFSET | free OFFSET");
	open_arena();
	if (!strcmp(argv[1], "put"))
		put(argv[2]);
	else if (!strcmp(argv[1], "get"))
		puts(map_arena() + offset);
	else
		printf("%u\n", run(free_it).status);
	return 0;
}
