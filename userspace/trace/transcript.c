// SPDX-License-Identifier: GPL-2.0
/* Streams the two long arrays of a run's JSON. They hold only numbers and our own words. */
#include "trace/transcript.h"

void transcript_add(FILE *spool, const struct outcome *outcome)
{
	const struct alloclab_result *result = &outcome->result;
	bool loaded = outcome->step->op == ALLOCLAB_LOAD && !result->status;
	char offset[24] = "null";

	if (!outcome->requested)
		return;
	if (!result->status && result->offset != ALLOCLAB_NONE)
		snprintf(offset, sizeof(offset), "%llu", result->offset);
	fprintf(spool,
		", {\"line\": %u, \"op\": \"%s\", \"status\": \"%s\", \"offset\": %s, "
		"\"size\": %llu, \"searched\": %u",
		outcome->step->line, step_verb(outcome->step), status_name(result->status), offset,
		result->status || loaded ? 0 : result->size, result->searched);
	if (loaded)
		fprintf(spool, ", \"value\": %llu", result->value);
	fputc('}', spool);
}

struct list {
	FILE *out;
	const char *separator;
};

static int print_free_block(const union alloclab_record *record, void *arg)
{
	struct list *list = arg;

	fprintf(list->out, "%s[%llu, %llu]", list->separator, record->extent.offset,
		record->extent.size);
	list->separator = ", ";
	return 0;
}

int transcript_print(FILE *spool, const json_t *summary, struct alloclab *lab, FILE *out, char *why)
{
	char buffer[1 << 16];
	size_t got;
	int error;

	/* The first step needs no comma before it. */
	if (fflush(spool) || ferror(spool) || fseek(spool, strlen(", "), SEEK_SET))
		return explain(why, -EIO, "cannot keep the steps in a temporary file: %s",
			       strerror(errno));
	fputc('{', out);
	json_dumpf(summary, out, JSON_EMBED | JSON_REAL_PRECISION(10));
	fputs(", \"free_list\": [", out);
	error = alloclab_each(lab, ALLOCLAB_WALK_FREELIST, print_free_block,
			      &(struct list){ out, "" });
	fputs("], \"steps\": [", out);
	while ((got = fread(buffer, 1, sizeof(buffer), spool)))
		fwrite(buffer, 1, got, out);
	fputs("]}\n", out);
	return error ? explain(why, error, "cannot walk the free list: %s", strerror(-error)) : 0;
}
