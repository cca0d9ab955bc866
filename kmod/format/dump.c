// SPDX-License-Identifier: GPL-2.0
/* Records and statistics as text. Each line makes sense alone, so that grep is enough. */
#include "format/dump.h"

#include "format/ratios.h"

#define FREE_BLOCKS_A_LINE 8

static const char *const group_names[] = {
	[ALLOCLAB_GROUP_LIST] = "list",	   [ALLOCLAB_GROUP_ORDER] = "order",
	[ALLOCLAB_GROUP_CLASS] = "class",  [ALLOCLAB_GROUP_BIN] = "bin",
	[ALLOCLAB_GROUP_CHUNK] = "chunks", [ALLOCLAB_GROUP_CACHE] = "cached",
	[ALLOCLAB_GROUP_SPACE] = "space",
};

static const char *const kind_names[] = {
	[ALLOCLAB_EXTENT_FREE] = "free",
	[ALLOCLAB_EXTENT_LIVE] = "live",
	[ALLOCLAB_EXTENT_METADATA] = "metadata",
	[ALLOCLAB_EXTENT_CACHED] = "cached",
	[ALLOCLAB_EXTENT_QUARANTINE] = "quarantine",
	[ALLOCLAB_EXTENT_DEAD] = "dead",
	[ALLOCLAB_EXTENT_UNUSABLE] = "unusable",
};

/* ---- Walks ---- */

static void add_group(u32 kind, u64 group, struct text *text)
{
	text_add(text, "%s", group_names[kind]);
	if (kind != ALLOCLAB_GROUP_LIST && kind != ALLOCLAB_GROUP_CHUNK &&
	    kind != ALLOCLAB_GROUP_CACHE)
		text_add(text, " %llu", group);
}

static void end_line(struct dump *dump, struct text *text)
{
	if (dump->on_line)
		text_add(text, "\n");
	dump->on_line = 0;
}

/* `order 1 (32 bytes): 32 96` where a list's blocks have one size; else `list: 0+100 160+48`. */
static void add_free_block(struct dump *dump, const struct alloclab_extent *block,
			   struct text *text)
{
	bool by_order = block->group_kind == ALLOCLAB_GROUP_ORDER;

	if (dump->on_line == FREE_BLOCKS_A_LINE || dump->group_kind != block->group_kind ||
	    dump->group != block->group)
		end_line(dump, text);
	if (!dump->on_line++) {
		dump->group_kind = block->group_kind;
		dump->group = block->group;
		add_group(block->group_kind, block->group, text);
		text_add(text, by_order ? " (%llu bytes):" : ":", block->size);
	}
	text_add(text,
		 by_order || block->group_kind == ALLOCLAB_GROUP_CLASS ? " %llu" : " %llu+%llu",
		 block->offset, block->size);
}

static void add_bits(const struct alloclab_bits *bits, struct text *text)
{
	char digits[64 + 1] = { 0 };

	for (u32 i = 0; i < bits->count && i < 64; i++)
		digits[i] = bits->bits >> i & 1 ? '1' : '0';
	add_group(bits->group_kind, bits->group, text);
	text_add(text, " at %llu: %s\n", bits->offset, digits);
}

static void add_extent(const struct alloclab_extent *extent, bool with_kind, struct text *text)
{
	text_add(text, "offset %llu size %llu", extent->offset, extent->size);
	if (with_kind)
		text_add(text, " %s", kind_names[extent->kind]);
	if (extent->requested || extent->origin.pid)
		text_add(text, " requested %llu", extent->requested);
	if (extent->refs)
		text_add(text, " refs %u", extent->refs);
	if (extent->count)
		text_add(text, " count %u", extent->count);
	if (extent->origin.pid)
		text_add(text, " pid %u", extent->origin.pid);
	if (extent->origin.site)
		text_add(text, " site %u", extent->origin.site);
	text_add(text, "\n");
}

static void add_edge(const struct alloclab_edge *edge, struct text *text)
{
	if (edge->from == ALLOCLAB_NONE)
		text_add(text, "root %llu -> %llu\n", edge->slot, edge->to);
	else
		text_add(text, "%llu.%llu -> %llu\n", edge->from, edge->slot, edge->to);
}

void dump_record(struct dump *dump, const union alloclab_record *record, struct text *text)
{
	if (!record)
		end_line(dump, text);
	else if (dump->kind == ALLOCLAB_WALK_FREELIST)
		add_free_block(dump, &record->extent, text);
	else if (dump->kind == ALLOCLAB_WALK_BITMAP)
		add_bits(&record->bits, text);
	else if (dump->kind == ALLOCLAB_WALK_EDGES)
		add_edge(&record->edge, text);
	else
		add_extent(&record->extent, dump->kind == ALLOCLAB_WALK_EXTENTS, text);
}

/* ---- Statistics ---- */

static void add_count(struct text *text, const char *name, bool known, u64 value)
{
	if (known)
		text_add(text, "%s %llu\n", name, value);
	else
		text_add(text, "%s -\n", name);
}

static void add_ratio(struct text *text, const char *name, struct fraction ratio)
{
	u64 scaled;

	if (!ratio.whole) {
		add_count(text, name, false, 0);
		return;
	}
	scaled = (ratio.part * 10000 + ratio.whole / 2) / ratio.whole;
	text_add(text, "%s %llu.%04llu\n", name, scaled / 10000, scaled % 10000);
}

#define ADD_FIELD(name) add_count(text, #name, true, stats->name)

static void add_collector_stats(const struct alloclab_stats *stats, struct text *text)
{
	ADD_FIELD(live_objects);
	ADD_FIELD(freed_objects);
	ADD_FIELD(leaked_objects);
	ADD_FIELD(collections);
	ADD_FIELD(bytes_copied);
	ADD_FIELD(bytes_reclaimed);
	ADD_FIELD(total_work);
	ADD_FIELD(max_pause_work);
	ADD_FIELD(total_pause_work);
	ADD_FIELD(max_pause_ns);
	ADD_FIELD(total_pause_ns);
	add_ratio(text, "residency", residency(stats));
	add_ratio(text, "efficiency", efficiency(stats));
}

void dump_stats(const struct alloclab_stats *stats, u32 flags, struct text *text)
{
	ADD_FIELD(size);
	ADD_FIELD(allocs);
	ADD_FIELD(frees);
	ADD_FIELD(reallocs);
	ADD_FIELD(failed);
	ADD_FIELD(rejected);
	ADD_FIELD(live_blocks);
	add_count(text, "live_bytes", knows_live_bytes(flags), stats->now.requested_bytes);
	add_count(text, "granted_bytes", knows_internals(flags), stats->now.granted_bytes);
	add_count(text, "cached_bytes", knows_internals(flags), stats->cached_bytes);
	add_count(text, "peak_live_bytes", knows_peak(flags), stats->peak_live_bytes);
	ADD_FIELD(highest_byte);
	ADD_FIELD(metadata_bytes);
	ADD_FIELD(footprint_bytes);
	add_ratio(text, "utilisation", utilisation(stats, flags));
	add_ratio(text, "internal_fragmentation", internal_fragmentation(&stats->now, flags));
	add_ratio(text, "external_fragmentation", external_fragmentation(&stats->now, flags));
	ADD_FIELD(searched);
	add_count(text, "splits", knows_internals(flags), stats->splits);
	add_count(text, "merges", knows_internals(flags), stats->merges);
	ADD_FIELD(words_copied);
	if (flags & ALLOCLAB_COLLECTED)
		add_collector_stats(stats, text);
}
