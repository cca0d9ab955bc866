/* SPDX-License-Identifier: GPL-2.0 */
/* The text of the dumps, for debugfs and for the host alike. */
#ifndef ALLOCLAB_DUMP_H
#define ALLOCLAB_DUMP_H

#include "base/text.h"

#define DUMP_PIECE_MAX 160  /* the most that one record adds */
#define DUMP_STATS_MAX 2048 /* the most that dump_stats() adds */

/* Where a dump has got to. It starts zeroed but for `kind`, and may be copied to try again. */
struct dump {
	u32 kind; /* ALLOCLAB_WALK_: BLOCKS, EXTENTS, FREELIST, BITMAP or EDGES */
	u32 on_line;
	u32 group_kind;
	u64 group;
};

/* Adds the text for a walk's next record; or, for NULL, what ends the dump. */
void dump_record(struct dump *dump, const union alloclab_record *record, struct text *text);

/* `name value` lines, with `-` for what an arena with these flags cannot know. */
void dump_stats(const struct alloclab_stats *stats, u32 flags, struct text *text);

#endif
