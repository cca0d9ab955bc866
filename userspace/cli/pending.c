// SPDX-License-Identifier: GPL-2.0
/* Lets the program link until the cache simulator is in. */
#include "cache/locality.h"
#define WEAK __attribute__((weak))
WEAK int cache_config_parse(struct cache_config *config, const char *string, char *why) { return explain(why, -ENOSYS, "not built"); }
WEAK struct locality *locality_new(struct alloclab *lab, const struct cache_config *config, bool revisit) { return NULL; }
WEAK void locality_free(struct locality *locality) {}
WEAK int locality_watch(const struct outcome *outcome, void *arg) { return 0; }
WEAK int locality_finish(struct locality *locality, struct locality_totals *totals, char *why) { return 0; }
