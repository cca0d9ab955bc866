// SPDX-License-Identifier: GPL-2.0
/* A 32-bit client. It has no C library, so building it needs no second one. */
#include "uapi/alloclab.h"

/* These are the same on both architectures. */
enum { SYS_EXIT = 1, SYS_OPEN = 5, SYS_IOCTL = 54, READ_AND_WRITE = 2 };

#ifdef __arm__
static long call(long number, long first, long second, void *third)
{
	register long r7 __asm__("r7") = number, r0 __asm__("r0") = first;
	register long r1 __asm__("r1") = second, r2 __asm__("r2") = (long)third;

	__asm__ volatile("svc #0" : "+r"(r0) : "r"(r7), "r"(r1), "r"(r2) : "memory");
	return r0;
}
#else
static long call(long number, long first, long second, void *third)
{
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(first), "c"(second), "d"(third)
			 : "memory");
	return number;
}
#endif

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
	long fd = call(SYS_OPEN, (long)ALLOCLAB_DEVICE, READ_AND_WRITE, 0);

	batch.requests = (unsigned long)requests;
	batch.results = (unsigned long)results;
	walk.records = (unsigned long)records;
	if (call(SYS_IOCTL, fd, ALLOCLAB_IOC_CREATE, &arena))
		return 1;
	if (call(SYS_IOCTL, fd, ALLOCLAB_IOC_BATCH, &batch) != 2 || results[1].offset != 128)
		return 2;
	if (call(SYS_IOCTL, fd, ALLOCLAB_IOC_WALK, &walk) != 2 || records[1].extent.size != 32)
		return 3;
	if (call(SYS_IOCTL, fd, ALLOCLAB_IOC_STATS, &stats) || stats.stats.allocs != 2)
		return 4;
	return 0;
}

void _start(void)
{
	call(SYS_EXIT, use_device(), 0, 0);
}
