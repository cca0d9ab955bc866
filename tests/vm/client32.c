// SPDX-License-Identifier: GPL-2.0
/* A 32-bit x86 client. It has no C library, so building it needs no second one. */
#include <asm/unistd_32.h>
#include <linux/fcntl.h>

#include "uapi/alloclab.h"

static long call(long number, long first, long second, void *third)
{
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(first), "c"(second), "d"(third)
			 : "memory");
	return number;
}

static struct alloclab_ioc_arena arena = { sizeof(arena), .size = 1024, .spec = "buddy" };
static struct alloclab_request requests[] = { { ALLOCLAB_ALLOC, .size = 100 },
					      { ALLOCLAB_ALLOC, .size = 20 } };
static struct alloclab_result results[2];
static union alloclab_record records[4];
static struct alloclab_ioc_batch batch = { sizeof(batch), 2 };
static struct alloclab_ioc_walk walk = { sizeof(walk), ALLOCLAB_WALK_BLOCKS, .capacity = 4 };
static struct alloclab_ioc_stats stats = { sizeof(stats) };

/* Returns the number of the step that failed. */
static int use_device(void)
{
	long fd = call(__NR_open, (long)ALLOCLAB_DEVICE, O_RDWR, 0);

	batch.requests = (unsigned long)requests;
	batch.results = (unsigned long)results;
	walk.records = (unsigned long)records;
	if (call(__NR_ioctl, fd, ALLOCLAB_IOC_CREATE, &arena))
		return 1;
	if (call(__NR_ioctl, fd, ALLOCLAB_IOC_BATCH, &batch) != 2 || results[1].offset != 128)
		return 2;
	if (call(__NR_ioctl, fd, ALLOCLAB_IOC_WALK, &walk) != 2 || records[1].extent.size != 32)
		return 3;
	if (call(__NR_ioctl, fd, ALLOCLAB_IOC_STATS, &stats) || stats.stats.allocs != 2)
		return 4;
	return 0;
}

void _start(void)
{
	call(__NR_exit, use_device(), 0, 0);
}
