// SPDX-License-Identifier: GPL-2.0
/* Counts cases. A result that follows deeper ones only sums them up, so it is not a case. */
#include "tap.h"

#include "util/memory.h"
#include "util/strings.h"

static void count_result(struct tally *tally, const char *result, bool is_summary)
{
	if (starts_with(result, "not ok "))
		tally->failed += !is_summary || !tally->failed;
	else if (!is_summary && strcasestr(result, "# skip"))
		tally->skipped++;
	else if (!is_summary)
		tally->passed++;
}

struct tally tap_count(FILE *output)
{
	struct tally tally = { 0 };
	unsigned long planned = 0, given = 0;
	size_t size = 0, last_depth = 0;
	char *line __free(free) = NULL;

	while (getline(&line, &size, output) > 0) {
		size_t depth = strspn(line, " ");
		const char *text = line + depth;

		if (starts_with(line, "1.."))
			planned += strtoul(line + strlen("1.."), NULL, 10);
		tally.broken |= starts_with(text, "Bail out!");
		if (!starts_with(text, "ok ") && !starts_with(text, "not ok "))
			continue;
		count_result(&tally, text, depth < last_depth);
		given += !depth;
		last_depth = depth;
	}
	tally.broken |= !planned || planned != given;
	return tally;
}
