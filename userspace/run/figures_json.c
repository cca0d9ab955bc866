// SPDX-License-Identifier: GPL-2.0
/* A replay's figures, for programs. */
#include "run/figures.h"
#include "util/strings.h"

void json_set_count(json_t *object, const char *key, u64 count)
{
	json_object_set_new(object, key,
			    count == ALLOCLAB_NONE ? json_null() : json_integer(count));
}

void json_set_ratio(json_t *object, const char *key, struct fraction ratio)
{
	json_object_set_new(object, key,
			    ratio.whole ? json_real((double)ratio.part / (double)ratio.whole) :
					  json_null());
}

#define SET_KNOWN(field, known) \
	json_set_count(object, #field, (known) ? figures->stats.field : ALLOCLAB_NONE)
#define SET_STAT(field) SET_KNOWN(field, true)

static void add_counts(json_t *object, const struct figures *figures)
{
	SET_STAT(size);
	SET_STAT(allocs);
	SET_STAT(frees);
	SET_STAT(reallocs);
	json_set_count(object, "failed", figures->totals.failed);
	json_set_count(object, "rejected", figures->totals.rejected);
	json_set_count(object, "skipped", figures->skipped);
	SET_STAT(live_blocks);
	json_set_count(object, "leaked_blocks", figures->totals.leaked);
	json_set_count(object, "faults", figures->totals.faults);
}

static void add_footprint(json_t *object, const struct figures *figures)
{
	const struct alloclab_stats *stats = &figures->stats;
	u32 flags = figures->arena.flags;

	SET_KNOWN(peak_live_bytes, knows_peak(flags));
	SET_STAT(footprint_bytes);
	SET_STAT(metadata_bytes);
	json_set_ratio(object, "utilisation", utilisation(stats, flags));
	json_set_ratio(object, "internal_fragmentation",
		       internal_fragmentation(&stats->at_peak, flags));
	json_set_ratio(object, "external_fragmentation",
		       external_fragmentation(&stats->at_peak, flags));
}

static const char *cost_unit(u32 flags)
{
	if (flags & ALLOCLAB_COLLECTED)
		return "units of work";
	return flags & ALLOCLAB_PLUGIN ? "loads and stores" : "steps";
}

static void add_costs(json_t *object, const struct figures *figures)
{
	const struct alloclab_stats *stats = &figures->stats;
	u64 steps = stats->searched + stats->splits + stats->merges;
	u64 cost = figures->arena.collected ? stats->total_work : steps;

	SET_STAT(searched);
	SET_KNOWN(splits, knows_internals(figures->arena.flags));
	SET_KNOWN(merges, knows_internals(figures->arena.flags));
	SET_STAT(words_copied);
	json_set_count(object, "cost", figures->incomplete ? ALLOCLAB_NONE : cost);
	json_object_set_new(object, "cost_unit", json_string(cost_unit(figures->arena.flags)));
}

static void add_collections(json_t *object, const struct figures *figures)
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
}

static void add_collector_ratios(json_t *object, const struct figures *figures)
{
	json_set_ratio(object, "residency", residency(&figures->stats));
	json_set_ratio(object, "efficiency", efficiency(&figures->stats));
}

static void add_memory_use(json_t *object, const struct figures *figures)
{
	const struct memory_use *memory = &figures->memory;

	json_set_count(object, "rounding_bytes", memory->at_peak.rounding);
	json_set_count(object, "header_bytes", memory->at_peak.headers);
	json_set_count(object, "hole_bytes", memory->at_peak.holes);
	json_set_count(object, "cached_or_dead_bytes", memory->at_peak.cached_or_dead);
	json_set_count(object, "live_bytes_at_end", memory->at_end.live);
	json_set_count(object, "rounding_bytes_at_end", memory->at_end.rounding);
	json_set_count(object, "header_bytes_at_end", memory->at_end.headers);
	json_set_count(object, "hole_bytes_at_end", memory->at_end.holes);
	json_set_count(object, "cached_or_dead_bytes_at_end", memory->at_end.cached_or_dead);
	json_set_ratio(object, "external_fragmentation_at_end",
		       external_fragmentation(&figures->stats.now, figures->arena.flags));
	json_set_count(object, "pages_at_end", memory->pages_at_end);
	json_set_count(object, "huge_pages_at_end", memory->huge_pages_at_end);
}

/* Adds figures that judge the allocator. For a run that was not served whole, each is null. */
static void add_judged(json_t *object, const struct figures *figures,
		       void (*add)(json_t *object, const struct figures *figures))
{
	json_t *added = must(json_object()), *value;
	const char *key;

	add(added, figures);
	json_object_foreach(added, key, value)
		json_object_set(object, key, figures->incomplete ? json_null() : value);
	json_decref(added);
}

json_t *figures_json(const struct figures *figures, const char *input)
{
	json_t *object = must(json_pack("{so so}", "input", json_from_bytes(input), "allocator",
					json_from_bytes(figures->arena.spec)));

	add_counts(object, figures);
	add_judged(object, figures, add_footprint);
	add_costs(object, figures);
	if (figures->arena.collected)
		add_collections(object, figures);
	add_judged(object, figures,
		   figures->arena.collected ? add_collector_ratios : add_memory_use);
	json_set_count(object, "size_needed", figures->size_needed ?: ALLOCLAB_NONE);
	json_set_count(object, "size_too_small", figures->size_too_small ?: ALLOCLAB_NONE);
	return object;
}
