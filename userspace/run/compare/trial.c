// SPDX-License-Identifier: GPL-2.0
/* Replays an input for a comparison, as often as there are rows. */
#include "run/compare/trial.h"

struct watcher {
	struct source *source;
	struct locality *locality;
	const char *spec;
	bool reported;
};

/* The table counts the rejections; one of each row says what they are about. */
static int watch(const struct outcome *outcome, void *arg)
{
	struct watcher *watcher = arg;

	if (!watcher->reported &&
	    (outcome->result.status > ALLOCLAB_NO_MEMORY || outcome->fault_count)) {
		watcher->reported = outcome_report(watcher->source, outcome, stderr);
		fprintf(stderr, "  (the first fault on %s)\n", watcher->spec);
	}
	return watcher->locality ? locality_watch(outcome, watcher->locality) : 0;
}

static u64 failures(const struct figures *figures)
{
	return figures->totals.failed + figures->totals.rejected +
	       (figures->broken && !figures->totals.rejected);
}

static int measure(struct trial *trial, struct watcher *watcher, struct alloclab *lab, char *why)
{
	char *label __free(free) =
		xasprintf("%s on %s", watcher->spec, source_info(watcher->source)->name);
	struct replay_options options = {
		.watch = watch,
		.arg = watcher,
		.single = watcher->locality && alloclab_info(lab)->collected,
		.notable = !watcher->locality,
		.progress = label,
	};
	struct replay *replay __free(replay) = replay_new(lab, watcher->source, &options);
	int error = replay_run(replay, why);

	if (!error && watcher->locality)
		error = locality_finish(watcher->locality, &trial->cache, why);
	error = error ?: figures_gather(&trial->figures, lab, watcher->source, replay, NULL, why);
	/* Beside rows that did all the work, even a script's figures would flatter. */
	trial->figures.incomplete = failures(&trial->figures);
	return error;
}

int trial_run(struct trial *trial, struct input *input, struct alloclab *lab,
	      const struct cache_config *cache, char *why)
{
	const struct alloclab_info *arena = alloclab_info(lab);
	struct watcher watcher = { .spec = arena->spec };
	int error = input_open_for(input, arena->collected, arena->collected ? 0 : SOURCE_MANUAL,
				   &watcher.source, why);

	*trial = (struct trial){ .has_cache = cache };
	if (!error && cache)
		watcher.locality = locality_new(lab, cache, !input->script);
	error = error ?: measure(trial, &watcher, lab, why);
	locality_free(watcher.locality);
	source_close(watcher.source);
	return error;
}

json_t *trial_row(const struct trial *trial, const struct input *input)
{
	const struct locality_totals *cache = &trial->cache;
	const struct figures *figures = &trial->figures;
	bool whole = !figures->incomplete;
	json_t *row = figures_json(figures, input_name(input));

	json_set_count(row, "failures", failures(figures));
	json_set_count(row, "time_ns", whole ? figures->totals.ns : ALLOCLAB_NONE);
	if (input->objects && !figures->arena.collected) {
		json_object_set_new(row, "explicit_free", json_true());
		json_set_count(row, "freed_objects", figures->stats.frees);
	}
	if (trial->has_cache) {
		json_set_count(row, "cache_accesses", cache->accesses);
		json_set_count(row, "cache_misses", whole ? cache->misses : ALLOCLAB_NONE);
		json_set_ratio(row, "cache_miss_rate",
			       (struct fraction){ cache->misses, whole ? cache->accesses : 0 });
	}
	return row;
}
