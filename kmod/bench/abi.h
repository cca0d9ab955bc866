/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What `alloclab bench` says to alloclab_bench.ko. Both are built from one checkout, so this is
 * not a stable ABI. Each open file is one allocator.
 */
#ifndef ALLOCLAB_BENCH_ABI_H
#define ALLOCLAB_BENCH_ABI_H

#include "uapi/alloclab.h"

#define BENCH_DEVICE_NAME "alloclab_bench"
#define BENCH_MAX_COUNT	  (1U << 25)

enum bench_ioctl {
	BENCH_NOTHING = 0xa800, /* the null ioctl */
	BENCH_CHOOSE,		/* struct bench_choice */
	BENCH_LOAD,		/* struct bench_load */
	BENCH_RUN,		/* struct bench_run; ENOMEM if any allocation failed */
};

struct bench_choice {
	__u64 arena_size;
	char allocator[ALLOCLAB_SPEC_MAX]; /* a peer's name, or a SPEC */
	char message[ALLOCLAB_MESSAGE_MAX];
};

/* As in struct loop. */
struct bench_load {
	__u32 kind;
	__u32 size;
	__u32 count;
	__u64 steps;
};

struct bench_run {
	__u64 rounds;
	__u32 side; /* and the CPU that it runs on */
	__u64 ns;
};

#endif
