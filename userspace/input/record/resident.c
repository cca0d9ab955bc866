// SPDX-License-Identifier: GPL-2.0
/* Finds the peak of a log's live bytes, but only as far as is needed to clear it. */
#include "input/record/gaps.h"
#include "input/lines.h"
#include "input/read/mtrace.h"
#include "input/read/recording.h"
#include "util/numeral.h"
#include "util/strings.h"

/* Code, stacks and an allocator's holes may explain this much, and as much again as the blocks. */
#define USUAL_RESIDENT (32 << 20)
/* A header and rounding, in any common malloc. */
#define BLOCK_OVERHEAD 16

static bool is_unexplained(const struct resident *check)
{
	const struct chunk *first = check->log->first;

	return first->last_resident > first->first_resident + USUAL_RESIDENT + 2 * check->peak;
}

static void count_line(struct resident *check, const struct line *line)
{
	struct mtrace_entry entry;
	u64 *size;

	if (!mtrace_parse(line, &entry) || entry.address == NO_ADDRESS || *entry.sign == '!')
		return;
	size = xmap_insert(&check->sizes, entry.address);
	check->live -= *size;
	if (*entry.sign == '-' || *entry.sign == '<') {
		map_remove(&check->sizes, size);
		return;
	}
	*size = entry.size + BLOCK_OVERHEAD;
	check->live += *size;
	check->peak = max(check->peak, check->live);
}

void resident_count(struct resident *check, char *text, const char *end)
{
	char *stop;

	for (; is_unexplained(check) && (stop = memchr(text, '\n', end - text)); text = stop + 1)
		count_line(check, &(struct line){ text, stop - text });
}

void resident_finish(struct resident *check, words_t *gaps)
{
	const struct chunk *first = check->log->first;

	if (is_unexplained(check) && !first->gaps)
		gaps_add(
			gaps, "%s had %s resident, but at most %s from malloc; %s", first->program,
			BYTES(first->last_resident), BYTES(check->peak),
			starts_with(first->program, "python") ?
				"Python keeps small objects in pools of its own unless PYTHONMALLOC=malloc" :
				"what it maps for itself is not recorded");
	map_destroy(&check->sizes);
}
