// SPDX-License-Identifier: GPL-2.0
/* Streams the two long arrays of a run's JSON. They hold only numbers and our own words. */
#include "run/transcript.h"
#include "format/status.h"

struct transcript transcript_start(FILE *out)
{
	fputs("{\"steps\": [", out);
	return (struct transcript){ out, "" };
}

void transcript_add(struct transcript *transcript, const struct outcome *outcome)
{
	const struct alloclab_result *result = &outcome->result;
	bool loaded = outcome->step->op == ALLOCLAB_LOAD && !result->status;
	char offset[24] = "null";

	if (!outcome->requested)
		return;
	if (!result->status && result->offset != ALLOCLAB_NONE)
		snprintf(offset, sizeof(offset), "%llu", result->offset);
	fprintf(transcript->out,
		"%s{\"line\": %u, \"op\": \"%s\", \"status\": \"%s\", \"offset\": %s, "
		"\"size\": %llu, \"searched\": %u",
		transcript->separator, outcome->step->line, verb_name(outcome->step->op),
		status_name(result->status), offset, result->status || loaded ? 0 : result->size,
		result->searched);
	if (loaded)
		fprintf(transcript->out, ", \"value\": %llu", result->value);
	fputc('}', transcript->out);
	transcript->separator = ", ";
}

static int add_free_block(const union alloclab_record *record, void *arg)
{
	struct transcript *transcript = arg;

	fprintf(transcript->out, "%s[%llu, %llu]", transcript->separator, record->extent.offset,
		record->extent.size);
	transcript->separator = ", ";
	return 0;
}

int transcript_end(struct transcript *transcript, const json_t *summary, struct alloclab *lab,
		   char *why)
{
	int error;

	fputs("], \"free_list\": [", transcript->out);
	transcript->separator = "";
	error = alloclab_each(lab, ALLOCLAB_WALK_FREELIST, add_free_block, transcript);
	if (error)
		return explain(why, error, "cannot walk the free list: %s", strerror(-error));
	fputs("], ", transcript->out);
	json_dumpf(summary, transcript->out, JSON_EMBED | JSON_REAL_PRECISION(10));
	fputs("}\n", transcript->out);
	return 0;
}
