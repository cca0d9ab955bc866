// SPDX-License-Identifier: GPL-2.0
/* A replay's figures, for people. */
#include "run/figures.h"
#include "util/numeral.h"

#define ROW(heading, format, ...) fprintf(out, "  %-14s " format "\n", heading, __VA_ARGS__)
#define MANY(count)		  COUNT(count), PLURAL(count)

static double ratio(struct fraction fraction)
{
	return (double)fraction.part / (double)fraction.whole;
}

/* What the footprint was made of, leaving out the parts that were nothing. */
static void print_parts(const char *heading, const struct alloclab_footprint *footprint, u64 total,
			FILE *out)
{
	bool known = footprint->holes != ALLOCLAB_NONE;
	const struct {
		const char *name;
		u64 bytes;
	} parts[] = {
		{ "of rounding", footprint->rounding },
		{ "of headers", footprint->headers },
		{ "of holes", footprint->holes },
		{ "cached or dead", footprint->cached_or_dead },
		{ "that only the plug-in can account for",
		  known ? 0 : total - footprint->live - footprint->metadata },
	};

	fprintf(out, "  %-14s %s live", heading, BYTES(footprint->live));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].bytes && parts[i].bytes != ALLOCLAB_NONE)
			fprintf(out, ", %s %s", BYTES(parts[i].bytes), parts[i].name);
	fputc('\n', out);
}

static void print_fragmentation(const struct alloclab_stats *stats, u32 flags, FILE *out)
{
	struct fraction internal = internal_fragmentation(&stats->at_peak, flags);
	char first[32] = "";

	if (internal.whole)
		snprintf(first, sizeof(first), "%.1f%% internal and ", 100 * ratio(internal));
	ROW("fragmentation", "%s%.1f%% external at the peak; %.1f%% external at the end", first,
	    100 * ratio(external_fragmentation(&stats->at_peak, flags)),
	    100 * ratio(external_fragmentation(&stats->now, flags)));
}

static void print_memory(const struct figures *figures, FILE *out)
{
	const struct alloclab_stats *stats = &figures->stats;
	const struct memory_use *memory = &figures->memory;
	u32 flags = figures->arena.flags;

	ROW("footprint", "%s, with %s of metadata", BYTES(stats->footprint_bytes),
	    BYTES(stats->metadata_bytes));
	if (!knows_live_bytes(flags))
		return;
	print_parts("  at the peak", &memory->at_peak, stats->footprint_bytes, out);
	print_parts("  at the end", &memory->at_end, stats->footprint_bytes, out);
	if (utilisation(stats, flags).whole)
		ROW("utilisation", "%.1f%%", 100 * ratio(utilisation(stats, flags)));
	if (knows_internals(flags))
		print_fragmentation(stats, flags, out);
	if (stats->live_blocks)
		ROW("survivors", "%s block%s, on %s page%s of 4K, and %s of 2M",
		    MANY(stats->live_blocks), MANY(memory->pages_at_end),
		    COUNT(memory->huge_pages_at_end));
}

static void print_manual(const struct figures *figures, FILE *out)
{
	const struct alloclab_stats *stats = &figures->stats;

	ROW("requests", "%s alloc%s, %s free%s, %s realloc%s", MANY(stats->allocs),
	    MANY(stats->frees), MANY(stats->reallocs));
	if (figures->incomplete)
		return;
	if (knows_peak(figures->arena.flags))
		ROW("live", "%s at the peak; %s in %s block%s at the end",
		    BYTES(stats->peak_live_bytes), BYTES(stats->now.requested_bytes),
		    MANY(stats->live_blocks));
	print_memory(figures, out);
	if (figures->arena.flags & ALLOCLAB_PLUGIN)
		ROW("cost", "%s load%s and store%s", MANY(stats->searched),
		    PLURAL(stats->searched));
	else
		ROW("cost", "%s searched, %s split%s, %s merge%s, %s word%s copied",
		    COUNT(stats->searched), MANY(stats->splits), MANY(stats->merges),
		    MANY(stats->words_copied));
}

static void print_collected(const struct figures *figures, FILE *out)
{
	const struct alloclab_stats *stats = &figures->stats;

	ROW("objects", "%s made, %s freed, %s live", COUNT(stats->allocs),
	    COUNT(stats->freed_objects), COUNT(stats->live_objects));
	ROW("collections", "%s; %s reclaimed, %s copied", COUNT(stats->collections),
	    BYTES(stats->bytes_reclaimed), BYTES(stats->bytes_copied));
	ROW("longest pause", "%s unit%s of work (%s)", MANY(stats->max_pause_work),
	    TIME(stats->max_pause_ns));
	ROW("all pauses", "%s unit%s of work (%s)", MANY(stats->total_pause_work),
	    TIME(stats->total_pause_ns));
	if (!figures->incomplete && residency(stats).whole)
		ROW("residency", "%.1f%% of the heap was live, at most",
		    100 * ratio(residency(stats)));
	if (!figures->incomplete && efficiency(stats).whole)
		ROW("efficiency", "%.1f bytes reclaimed per unit of work",
		    ratio(efficiency(stats)));
	if (stats->leaked_objects)
		ROW("leaked", "%s unreachable object%s, held by cycles; cycles=on collects them",
		    MANY(stats->leaked_objects));
}

struct advice size_advice(u64 needed, u64 too_small)
{
	struct advice advice;

	snprintf(advice.text, sizeof(advice.text), "%s %s would do",
		 needed ? "--size" : "no arena of up to", SIZE(needed ?: too_small));
	return advice;
}

void figures_print(const struct figures *figures, const char *input, FILE *out)
{
	const struct replay_totals *totals = &figures->totals;

	fprintf(out, "%s on %s, in an arena of %s %s\n", input, figures->arena.spec,
		SIZE(figures->stats.size),
		figures->arena.home == ALLOCLAB_KERNEL ? "in the kernel" : "on the host");
	if (figures->arena.collected)
		print_collected(figures, out);
	else
		print_manual(figures, out);
	if (totals->leaked)
		ROW("leaked", "%s block%s left with no name", MANY(totals->leaked));
	if (figures->skipped)
		ROW("skipped", "%s record%s, such as frees of blocks never seen",
		    MANY(figures->skipped));
	if (totals->failed)
		ROW("failed", "%s request%s, for want of memory%s", MANY(totals->failed),
		    totals->stopped ? "; the program stopped there" : "");
	if (figures->size_needed || figures->size_too_small)
		ROW("", "%s", size_advice(figures->size_needed, figures->size_too_small).text);
	if (totals->rejected)
		ROW("rejected", "%s request%s", MANY(totals->rejected));
	if (totals->faults)
		ROW("guard", "%s fault%s", MANY(totals->faults));
}
