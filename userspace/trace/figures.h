/* SPDX-License-Identifier: GPL-2.0 */
/* What a finished replay has to show, for people and as JSON. */
#ifndef ALLOCLAB_TRACE_FIGURES_H
#define ALLOCLAB_TRACE_FIGURES_H

#include <jansson.h>

#include "trace/replay.h"

struct figures {
	struct alloclab_info arena;
	struct alloclab_stats stats;
	struct replay_totals totals;
	u64 skipped;
	bool broken; /* the arena failed its check */
};

/*
 * Checks the arena, reports on standard error what that finds, and reads its statistics. `before`
 * holds those from before the replay, whose counts are taken off; it may be NULL.
 */
int figures_gather(struct figures *figures, struct alloclab *lab, struct source *source,
		   struct replay *replay, const struct alloclab_stats *before, char *why);

/* Whether the run found a fault, which makes the exit status 1. */
bool figures_show_fault(const struct figures *figures);
/* The counted cost: a collector's work, or else blocks searched, splits and merges. */
u64 figures_cost(const struct figures *figures);

json_t *figures_json(const struct figures *figures, const char *input);
void figures_print(const struct figures *figures, const char *input, FILE *out);

/* A JSON string, even from bytes that are not UTF-8. */
json_t *json_from_bytes(const char *bytes);

/* Numbers for people, by value so that several can go in one printf(): COUNT(1234) is "1,234". */
struct numeral {
	char text[32];
};

struct numeral numeral_count(u64 count);
struct numeral numeral_bytes(u64 bytes);
struct numeral numeral_time(u64 ns);
#define COUNT(count)  numeral_count(count).text
#define BYTES(bytes)  numeral_bytes(bytes).text
#define TIME(ns)      numeral_time(ns).text
#define PLURAL(count) ((count) == 1 ? "" : "s")

#endif
