// SPDX-License-Identifier: GPL-2.0
/* The debugfs files about all arenas: `arenas`, `memory`, `buddyinfo` and `slabinfo`. */
#include <linux/seq_file.h>

#include "debugfs.h"
#include "reserve.h"

/* A file is a heading, then some rows for each arena. */
struct summary {
	const char *name;
	void (*heading)(struct seq_file *file);
	void (*rows)(struct seq_file *file, struct kernel_arena *arena);
};

static bool next_group(struct kernel_arena *arena, u32 kind, u64 *cursor,
		       union alloclab_record *record)
{
	while (arena_walk(&arena->core, ALLOCLAB_WALK_GROUPS, cursor, record, 1))
		if (record->group.group_kind == kind)
			return true;
	return false;
}

static void memory_heading(struct seq_file *file)
{
	seq_printf(file, "reserved_bytes %llu\nmax_memory %llu\n", reserved_bytes(), reserve_cap());
}

static void arenas_heading(struct seq_file *file)
{
	seq_printf(file, "%-6s %-16s %12s %s\n", "id", "name", "size", "allocator");
}

static void arenas_row(struct seq_file *file, struct kernel_arena *arena)
{
	seq_printf(file, "%-6u %-16s %12llu %s\n", arena->id, arena->name, arena->core.size,
		   arena->spec);
}

/* An arena stands where /proc has a zone. Then come its free blocks of each order, from 0. */
static void buddyinfo_row(struct seq_file *file, struct kernel_arena *arena)
{
	union alloclab_record record;
	u64 cursor = 0;

	if (!next_group(arena, ALLOCLAB_GROUP_ORDER, &cursor, &record))
		return;
	seq_printf(file, "Node 0, zone %8s ", arena->name);
	do
		seq_printf(file, "%6llu ", record.group.free_blocks);
	while (next_group(arena, ALLOCLAB_GROUP_ORDER, &cursor, &record));
	seq_putc(file, '\n');
}

static void slabinfo_heading(struct seq_file *file)
{
	seq_puts(file, "slabinfo - version: 2.1\n"
		       "# name            <active_objs> <num_objs> <objsize> <objperslab> "
		       "<pagesperslab> : tunables <limit> <batchcount> <sharedfactor> "
		       ": slabdata <active_slabs> <num_slabs> <sharedavail>\n");
}

/* A class is a cache named ARENA-SIZE. As under SLUB, the tunables are always 0. */
static void slabinfo_rows(struct seq_file *file, struct kernel_arena *arena)
{
	union alloclab_record record;
	const struct alloclab_group *class = &record.group;
	char name[ALLOCLAB_NAME_MAX + 24];
	u64 cursor = 0;

	while (next_group(arena, ALLOCLAB_GROUP_CLASS, &cursor, &record)) {
		snprintf(name, sizeof(name), "%s-%llu", arena->name, class->block_size);
		seq_printf(file, "%-17s %6llu %6llu %6llu %4llu %4llu", name, class->live_blocks,
			   class->live_blocks + class->free_blocks, class->block_size,
			   div64_u64(class->slab_size, class->block_size),
			   DIV_ROUND_UP_ULL(class->slab_size, PAGE_SIZE));
		seq_printf(file, " : tunables    0    0    0 : slabdata %6llu %6llu      0\n",
			   class->slabs - class->empty_slabs, class->slabs);
	}
}

static struct summary summaries[] = {
	{ "arenas", arenas_heading, arenas_row },
	{ "memory", memory_heading, NULL },
	{ "buddyinfo", NULL, buddyinfo_row },
	{ "slabinfo", slabinfo_heading, slabinfo_rows },
};

/* The position is an arena's id, or 0 for the heading. No arena is held between two reads. */
static void *summary_start(struct seq_file *file, loff_t *id)
{
	struct kernel_arena *arena;

	if (!*id)
		return SEQ_START_TOKEN;
	arena = kernel_arena_from(*id);
	if (arena)
		*id = arena->id;
	return arena;
}

static void summary_stop(struct seq_file *file, void *item)
{
	if (item && item != SEQ_START_TOKEN)
		kernel_arena_put(item);
}

static void *summary_next(struct seq_file *file, void *item, loff_t *id)
{
	summary_stop(file, item);
	++*id;
	return summary_start(file, id);
}

static int summary_show(struct seq_file *file, void *item)
{
	const struct summary *summary = file->private;

	if (item == SEQ_START_TOKEN && summary->heading)
		summary->heading(file);
	if (item != SEQ_START_TOKEN && summary->rows)
		summary->rows(file, item);
	return 0;
}

static const struct seq_operations summary_sops = {
	.start = summary_start,
	.next = summary_next,
	.stop = summary_stop,
	.show = summary_show,
};
DEFINE_SEQ_ATTRIBUTE(summary);

void summary_files_create(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(summaries); i++)
		debugfs_create_file(summaries[i].name, 0400, root_folder, &summaries[i],
				    &summary_fops);
}

bool is_summary_file(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(summaries); i++)
		if (!strcmp(summaries[i].name, name))
			return true;
	return false;
}
