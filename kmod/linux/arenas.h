/* SPDX-License-Identifier: GPL-2.0 */
/* The module's arenas: the core's arena with its pages, its name and its lifetime. */
#ifndef ALLOCLAB_ARENAS_H
#define ALLOCLAB_ARENAS_H

#include <linux/kref.h>

#include "core/arena.h"

/* An arena made without a name is called this, followed by its id. */
#define UNNAMED_PREFIX "arena-"

struct kernel_arena {
	struct arena core;
	struct kref users;
	u32 id;
	bool named; /* made at load time, and open to all; any other is its maker's alone */
	char name[ALLOCLAB_NAME_MAX];
	char spec[ALLOCLAB_SPEC_MAX];
	struct hlist_node hotplug;
	unsigned int log_readers; /* of a named arena's events */
	struct list_head claims;  /* each session's roots; guarded by the lock, held at length */
	struct inode *inode; /* that its mapped pages belong to; NULL until the first mapping */

	struct dentry *folder;
	struct mutex reply_lock;
	char reply[ALLOCLAB_MESSAGE_MAX]; /* what reading its `request` file gives */
};

int arenas_init(void);
/* Destroys the arenas that are left. Nothing else may be running in the module. */
void arenas_exit(void);

/* Each of these gives a reference, or an ERR_PTR with the cause in `why`. `name` may be NULL. */
struct kernel_arena *kernel_arena_create(const char *name, const struct arena_plan *plan,
					 char *why);
struct kernel_arena *kernel_arena_open(const char *name, char *why);

/* A reference to the first arena whose id is at least `id`; or NULL. */
struct kernel_arena *kernel_arena_from(unsigned long id);
void kernel_arena_put(struct kernel_arena *arena);
/* The same for a client, which may have made a named arena's tables grow. */
void kernel_arena_leave(struct kernel_arena *arena);

/* named.c: the arenas of the `arena` parameter. It logs a failure, and arenas_exit() cleans up. */
int named_arenas_create(void);
void named_arenas_add_folders(void);

/* mmap.c. mapping_exit() comes after the last arena has gone. */
int mapping_init(void);
void mapping_exit(void);
/* Readies an arena's pages to be freed. Nobody maps them any more. */
void mapping_forget(struct kernel_arena *arena);

/* A named arena keeps as many events as its first reader asks for, until its last one leaves. */
int event_log_join(struct kernel_arena *arena, u32 events, char *why);
void event_log_leave(struct kernel_arena *arena);

#endif
