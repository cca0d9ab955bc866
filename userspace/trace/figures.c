// SPDX-License-Identifier: GPL-2.0
/* Gathers the figures of a replay, and writes them out. */
#include "trace/figures.h"
#include "core/ratios.h"
#include "util/numeral.h"
#include "util/strings.h"

static void take_off(struct alloclab_stats *stats, const struct alloclab_stats *before)
{
	stats->allocs -= before->allocs;
	stats->frees -= before->frees;
	stats->reallocs -= before->reallocs;
	stats->searched -= before->searched;
	stats->splits -= before->splits;
	stats->merges -= before->merges;
	stats->words_copied -= before->words_copied;
}

int figures_gather(struct figures *figures, struct alloclab *lab, struct source *source,
		   struct replay *replay, const struct alloclab_stats *before, char *why)
{
	int broken = alloclab_check(lab, why), error;
	const struct alloclab_fault *faults;
	int late = replay_late_faults(replay, &faults);

	for (int i = 0; i < late; i++)
		fault_report(source, &faults[i], stderr);
	if (broken > 0 && !late)
		fprintf(stderr, "%s: %s fails its check: %s\n", source_info(source)->name,
			alloclab_info(lab)->spec, why);
	*figures = (struct figures){ .arena = *alloclab_info(lab),
				     .totals = *replay_totals(replay),
				     .skipped = source_info(source)->skipped,
				     .broken = broken > 0 };
	error = broken < 0 ? broken : alloclab_stats(lab, &figures->stats);
	if (error)
		return explain(why, error, "cannot inspect the arena: %s", strerror(-error));
	if (before)
		take_off(&figures->stats, before);
	return 0;
}

bool figures_show_fault(const struct figures *figures)
{
	return figures->broken || figures->totals.rejected || figures->totals.faults;
}

u64 figures_cost(const struct figures *figures)
{
	const struct alloclab_stats *stats = &figures->stats;

	return figures->arena.collected ? stats->total_work :
					  stats->searched + stats->splits + stats->merges;
}

static double ratio(struct fraction fraction)
{
	return fraction.whole ? (double)fraction.part / (double)fraction.whole : 0;
}

/* ---- JSON ---- */

#define SET_COUNT(key, count) json_object_set_new(object, key, json_integer(count))
#define SET_STAT(field)	      SET_COUNT(#field, stats->field)
#define SET_RATIO(key, value) json_object_set_new(object, key, json_real(ratio(value)))

static void add_collector(json_t *object, const struct alloclab_stats *stats)
{
	SET_STAT(live_objects);
	SET_STAT(freed_objects);
	SET_STAT(leaked_objects);
	SET_STAT(collections);
	SET_STAT(bytes_copied);
	SET_STAT(bytes_reclaimed);
	SET_STAT(total_work);
	SET_STAT(max_pause_work);
	SET_STAT(total_pause_work);
	SET_STAT(max_pause_ns);
	SET_STAT(total_pause_ns);
	SET_RATIO("residency", residency(stats));
	SET_RATIO("efficiency", efficiency(stats));
}

json_t *figures_json(const struct figures *figures, const char *input)
{
	const struct alloclab_stats *stats = &figures->stats;
	json_t *object = must(json_pack("{so so}", "input", json_from_bytes(input), "allocator",
					json_from_bytes(figures->arena.spec)));

	SET_STAT(size);
	SET_STAT(allocs);
	SET_STAT(frees);
	SET_STAT(reallocs);
	SET_COUNT("failed", figures->totals.failed);
	SET_COUNT("rejected", figures->totals.rejected);
	SET_COUNT("skipped", figures->skipped);
	SET_STAT(live_blocks);
	SET_COUNT("leaked_blocks", figures->totals.leaked);
	SET_COUNT("faults", figures->totals.faults);
	SET_STAT(peak_live_bytes);
	SET_STAT(footprint_bytes);
	SET_STAT(metadata_bytes);
	SET_RATIO("utilisation", utilisation(stats));
	SET_RATIO("internal_fragmentation", internal_fragmentation(&stats->at_peak));
	SET_RATIO("external_fragmentation", external_fragmentation(&stats->at_peak));
	SET_STAT(searched);
	SET_STAT(splits);
	SET_STAT(merges);
	SET_STAT(words_copied);
	SET_COUNT("cost", figures_cost(figures));
	if (figures->arena.collected)
		add_collector(object, stats);
	return object;
}

/* ---- Text ---- */

#define ROW(heading, format, ...) fprintf(out, "  %-14s " format "\n", heading, __VA_ARGS__)
#define MANY(count)		  COUNT(count), PLURAL(count)
#define PERCENT(fraction)	  (100 * ratio(fraction))

static void print_manual(const struct figures *figures, FILE *out)
{
	const struct alloclab_stats *stats = &figures->stats;

	ROW("requests", "%s alloc%s, %s free%s, %s realloc%s", MANY(stats->allocs),
	    MANY(stats->frees), MANY(stats->reallocs));
	ROW("live", "%s at the peak; %s in %s block%s at the end", BYTES(stats->peak_live_bytes),
	    BYTES(stats->now.requested_bytes), MANY(stats->live_blocks));
	ROW("footprint", "%s, with %s of metadata", BYTES(stats->footprint_bytes),
	    BYTES(stats->metadata_bytes));
	ROW("utilisation", "%.1f%%", PERCENT(utilisation(stats)));
	ROW("fragmentation", "%.1f%% internal and %.1f%% external, at the peak",
	    PERCENT(internal_fragmentation(&stats->at_peak)),
	    PERCENT(external_fragmentation(&stats->at_peak)));
	ROW("cost", "%s searched, %s split%s, %s merge%s, %s word%s copied", COUNT(stats->searched),
	    MANY(stats->splits), MANY(stats->merges), MANY(stats->words_copied));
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
	ROW("residency", "%.1f%% of the heap was live, at most", PERCENT(residency(stats)));
	ROW("efficiency", "%.1f bytes reclaimed per unit of work", ratio(efficiency(stats)));
	if (stats->leaked_objects)
		ROW("leaked", "%s unreachable object%s, held by cycles; cycles=on collects them",
		    MANY(stats->leaked_objects));
}

void figures_print(const struct figures *figures, const char *input, FILE *out)
{
	const struct replay_totals *totals = &figures->totals;
	char size[32];

	text_add_size((struct text[]){ text_in(size, sizeof(size)) }, figures->stats.size);
	fprintf(out, "%s on %s, in an arena of %s %s\n", input, figures->arena.spec, size,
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
	if (totals->rejected)
		ROW("rejected", "%s request%s", MANY(totals->rejected));
	if (totals->faults)
		ROW("guard", "%s fault%s", MANY(totals->faults));
}
