/* SPDX-License-Identifier: GPL-2.0 */
/* Inside liballoclab: what each of the two homes supplies. */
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
	struct arena
		arena; /* this and the client: on the host. In the kernel, only `fast` is set */
	struct client client;
	struct pointer_calls calls; /* each is given &arena */
	u8 *memory;		    /* NULL until it is mapped */

	const struct home *home;
	struct alloclab_info info;
	int fd;			    /* in the kernel */
	struct gc_mutator rootless; /* for objects.c, where no call can run inline */
};

/* Each is as the alloclab_ function of the same name. open() fills in `info`. */
struct home {
	int (*open)(struct alloclab *lab, const struct alloclab_options *options, char *why);
	void (*close)(struct alloclab *lab);
	int (*run)(struct alloclab *lab, const struct alloclab_request *requests,
		   struct alloclab_result *results, u32 count);
	void *(*memory)(struct alloclab *lab);
	int (*stats)(struct alloclab *lab, struct alloclab_stats *stats);
	int (*check)(struct alloclab *lab, char *why);
	int (*walk)(struct alloclab *lab, u32 kind, u64 *cursor, union alloclab_record *records,
		    u32 capacity);
	int (*claim_roots)(struct alloclab *lab, u64 *first, u32 count); /* or NULL */
};

/* Page-aligned zeroes that cost nothing until they are touched; NULL on failure. */
void *map_zeroes(u64 bytes);

/* Chooses `calls`, once the arena is open. */
void choose_pointer_calls(struct alloclab *lab);

extern const struct home host_home;
extern const struct home kernel_home;

#endif
