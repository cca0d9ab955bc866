// SPDX-License-Identifier: GPL-2.0
/* An arena's folder in debugfs. */
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "format/dump.h"
#include "debugfs.h"

struct dentry *root_folder;

static int stats_show(struct seq_file *file, void *unused)
{
	struct kernel_arena *arena = file->private;
	char *buffer = kmalloc(DUMP_STATS_MAX, GFP_KERNEL);
	struct alloclab_stats stats;
	struct text text;

	if (!buffer)
		return -ENOMEM;
	text = text_in(buffer, DUMP_STATS_MAX);
	arena_stats(&arena->core, &stats);
	dump_stats(&stats, arena->core.flags, &text);
	seq_printf(file, "allocator %s\n%s", arena->spec, buffer);
	kfree(buffer);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

static int check_show(struct seq_file *file, void *unused)
{
	struct kernel_arena *arena = file->private;
	char why[ALLOCLAB_MESSAGE_MAX];

	seq_printf(file, "%s\n", arena_check(&arena->core, why) ? "ok" : why);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(check);

#define DEFINE_WALK_FILE(name, kind)                                      \
	static int name##_open(struct inode *inode, struct file *file)    \
	{                                                                 \
		return walk_file_open(inode, file, ALLOCLAB_WALK_##kind); \
	}                                                                 \
	static const struct file_operations name##_fops = {               \
		.owner = THIS_MODULE,                                     \
		.open = name##_open,                                      \
		.read = seq_read,                                         \
		.llseek = seq_lseek,                                      \
		.release = seq_release_private,                           \
	}

DEFINE_WALK_FILE(freelist, FREELIST);
DEFINE_WALK_FILE(bitmap, BITMAP);
DEFINE_WALK_FILE(blocks, BLOCKS);
DEFINE_WALK_FILE(extents, EXTENTS);
DEFINE_WALK_FILE(edges, EDGES);
DEFINE_WALK_FILE(faults, FAULTS);

void arena_folder_create(struct kernel_arena *arena)
{
	struct dentry *folder = debugfs_create_dir(arena->name, root_folder);

	arena->folder = folder;
	/* It guards itself against removal, since debugfs's own guard hides `flush`. */
	debugfs_create_file_unsafe("request", 0600, folder, arena, &request_fops);
	debugfs_create_file("stats", 0400, folder, arena, &stats_fops);
	debugfs_create_file("check", 0400, folder, arena, &check_fops);
	debugfs_create_file("freelist", 0400, folder, arena, &freelist_fops);
	debugfs_create_file("bitmap", 0400, folder, arena, &bitmap_fops);
	debugfs_create_file("blocks", 0400, folder, arena, &blocks_fops);
	debugfs_create_file("extents", 0400, folder, arena, &extents_fops);
	if (arena_is_collected(&arena->core))
		debugfs_create_file("edges", 0400, folder, arena, &edges_fops);
	if (arena->core.spec.value[SPEC_GUARD])
		debugfs_create_file("faults", 0400, folder, arena, &faults_fops);
}

void root_folder_create(void)
{
	root_folder = debugfs_create_dir("alloclab", NULL);
}

void root_folder_remove(void)
{
	debugfs_remove(root_folder);
}
