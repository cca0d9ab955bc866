/* SPDX-License-Identifier: GPL-2.0 */
/* One row of a comparison: one input, replayed on one arena. */
#ifndef ALLOCLAB_COMPARE_TRIAL_H
#define ALLOCLAB_COMPARE_TRIAL_H

#include "run/cache/locality.h"
#include "run/compare/input.h"
#include "run/figures.h"

struct trial {
	struct figures figures;
	bool has_cache;
	struct locality_totals cache;
};

/* Reports the first fault that it finds. With `cache`, it counts that cache's misses too. */
int trial_run(struct trial *trial, struct input *input, struct alloclab *lab,
	      const struct cache_config *cache, char *why);
/* The keys of figures_json(), and those that only a comparison has. */
json_t *trial_row(const struct trial *trial, const struct input *input);

#endif
