/* SPDX-License-Identifier: GPL-2.0 */
/* Inside liballoclab: an open arena, in either home. */
#ifndef ALLOCLAB_HOME_H
#define ALLOCLAB_HOME_H

#include "core/gc/object.h"
#include "core/heap.h"
#include "lib/alloclab.h"

/* Like malloc(), realloc() and free(). */
struct pointer_calls {
	void *(*alloc)(struct arena *arena, u64 size);
	void *(*realloc)(struct arena *arena, void *block, u64 size);
	int (*free)(struct arena *arena, void *block);
};

struct alloclab {
	/* These two are for the host. A kernel arena sets only arena.fast, so that it misses. */
	struct arena arena;
	struct client client;

	struct pointer_calls calls; /* each is given &arena */
	u8 *memory;		    /* NULL until it is mapped */
	struct alloclab_info info;
	int fd;			    /* in the kernel */
	struct gc_mutator rootless; /* for objects.c, where no call can run inline */
};

static inline bool in_kernel(const struct alloclab *lab)
{
	return lab->info.home == ALLOCLAB_KERNEL;
}

/* device.c. Each is as the alloclab_ function of the same name, and the first fills in `info`. */
int device_open(struct alloclab *lab, const struct alloclab_options *options, char *why);
int device_run(struct alloclab *lab, const struct alloclab_request *requests,
	       struct alloclab_result *results, u32 count);
void *device_memory(struct alloclab *lab);
int device_stats(struct alloclab *lab, struct alloclab_stats *stats);
int device_check(struct alloclab *lab, char *why);
int device_walk(struct alloclab *lab, u32 kind, u64 *cursor, union alloclab_record *records,
		u32 capacity);

/* Page-aligned zeroes that cost nothing until they are touched; NULL on failure. */
void *map_zeroes(u64 bytes);

/* Chooses `calls`, once the arena is open. */
void choose_pointer_calls(struct alloclab *lab);

#endif
