// SPDX-License-Identifier: GPL-2.0
/*
 * Streams a walk as text. The items that seq_file steps through are pieces of a few records each.
 *
 * Between two pieces all that is kept is the walk's cursor. So a dump of any length needs the same
 * memory, and a reader that stops holds no lock. The price is that a dump of a busy arena is not
 * a snapshot.
 */
#include <linux/seq_file.h>

#include "format/dump.h"
#include "format/fault.h"
#include "debugfs.h"

#define PIECE_RECORDS 16

struct walk_file {
	struct arena *arena;
	u64 cursor;
	struct dump dump;
	loff_t pieces; /* made so far; `text` holds the latest */
	bool ended;
	char text[PIECE_RECORDS * DUMP_PIECE_MAX + 1];
	union alloclab_record records[PIECE_RECORDS];
};

static_assert(FAULT_TEXT_MAX < PIECE_RECORDS * DUMP_PIECE_MAX);

static u32 add_records(struct walk_file *walk, struct text *text)
{
	u32 count = arena_walk(walk->arena, walk->dump.kind, &walk->cursor, walk->records,
			       PIECE_RECORDS);

	for (u32 i = 0; i < count; i++)
		dump_record(&walk->dump, &walk->records[i], text);
	if (!count)
		dump_record(&walk->dump, NULL, text);
	return count;
}

/* A fault takes a long line, so it is a piece by itself. */
static u32 add_fault(struct walk_file *walk, struct text *text)
{
	if (!arena_walk(walk->arena, ALLOCLAB_WALK_FAULTS, &walk->cursor, walk->records, 1))
		return 0;
	fault_format(&walk->records[0].fault, NULL, NULL, text);
	text_add(text, "\n");
	return 1;
}

static void make_piece(struct walk_file *walk)
{
	struct text text = text_in(walk->text, sizeof(walk->text));

	if (walk->dump.kind == ALLOCLAB_WALK_FAULTS)
		walk->ended = !add_fault(walk, &text);
	else
		walk->ended = !add_records(walk, &text);
	walk->pieces++;
}

/* seq_file asks for the latest piece again if it did not fit, and for the first after a seek. */
static void *walk_start(struct seq_file *file, loff_t *index)
{
	struct walk_file *walk = file->private;

	if (!*index) {
		walk->cursor = 0;
		walk->dump = (struct dump){ .kind = walk->dump.kind };
		walk->pieces = 0;
		walk->ended = false;
	}
	while (walk->pieces <= *index) {
		if (walk->ended)
			return NULL;
		make_piece(walk);
		cond_resched();
	}
	return walk->text;
}

static void *walk_next(struct seq_file *file, void *text, loff_t *index)
{
	++*index;
	return walk_start(file, index);
}

static void walk_stop(struct seq_file *file, void *text)
{
}

static int walk_show(struct seq_file *file, void *text)
{
	seq_puts(file, text);
	return 0;
}

static const struct seq_operations walk_operations = {
	.start = walk_start,
	.next = walk_next,
	.stop = walk_stop,
	.show = walk_show,
};

int walk_file_open(struct inode *inode, struct file *file, u32 kind)
{
	struct walk_file *walk = __seq_open_private(file, &walk_operations, sizeof(*walk));
	struct kernel_arena *arena = inode->i_private;

	if (!walk)
		return -ENOMEM;
	walk->arena = &arena->core;
	walk->dump.kind = kind;
	return 0;
}
