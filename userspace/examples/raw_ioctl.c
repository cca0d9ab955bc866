// SPDX-License-Identifier: GPL-2.0
/* A whole client of /dev/alloclab: makes an arena, takes two blocks, frees one, uses the other. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "uapi/alloclab.h"

int main(void)
{
	struct alloclab_ioc_arena arena = { sizeof(arena), .size = 1024, .spec = "buddy" };
	struct alloclab_request requests[] = {
		{ .op = ALLOCLAB_ALLOC, .size = 100 },
		{ .op = ALLOCLAB_ALLOC, .size = 20 },
		{ .op = ALLOCLAB_FREE, .flags = ALLOCLAB_EARLIER, .block = 0 }, /* request 0's */
	};
	struct alloclab_result results[3];
	struct alloclab_ioc_batch batch = { sizeof(batch), 3, (size_t)requests, (size_t)results };
	int fd = open(ALLOCLAB_DEVICE, O_RDWR);
	char *memory;

	if (fd < 0 || ioctl(fd, ALLOCLAB_IOC_CREATE, &arena))
		err(1, "no arena %s", arena.message);
	memory = mmap(NULL, arena.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED || ioctl(fd, ALLOCLAB_IOC_BATCH, &batch) != 3 || results[1].status)
		err(1, "no block");
	printf("%s: %llu bytes at offset %llu\n", strcpy(memory + results[1].offset, "hello"),
	       results[1].size, results[1].offset);
	return 0; /* The arena goes with the file and the mapping. */
}
