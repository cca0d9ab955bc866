/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files under /sys/kernel/debug/alloclab. As is usual with debugfs, failing to make one is
 * not an error: the device works without them.
 */
#ifndef ALLOCLAB_DEBUGFS_H
#define ALLOCLAB_DEBUGFS_H

#include <linux/debugfs.h>

#include "arenas.h"

extern struct dentry *root_folder;

void root_folder_create(void);
void root_folder_remove(void);
/* The folder goes when the arena does. */
void arena_folder_create(struct kernel_arena *arena);

/* The files about all arenas (summary.c). */
void summary_files_create(void);
bool is_summary_file(const char *name);

/* A file that streams one kind of walk (walk_file.c). Its inode's data is a kernel_arena. */
int walk_file_open(struct inode *inode, struct file *file, u32 kind);

/* An arena's `request` file (request_file.c). */
extern const struct file_operations request_fops;

#endif
