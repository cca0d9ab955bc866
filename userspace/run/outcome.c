// SPDX-License-Identifier: GPL-2.0
/* Words what went wrong in a step, as `file:line: cause`. */
#include <unistd.h>

#include "format/fault.h"
#include "format/status.h"
#include "run/replay.h"

#define REPORT_MAX 1024

static void add_history(const struct source *source, const struct outcome *outcome,
			struct text *text)
{
	text_add(text, "the block at %llu was allocated at ", outcome->request.block);
	source_site(source, outcome->allocated_at, text);
	text_add(text, " and freed at ");
	source_site(source, outcome->freed_at, text);
}

static void add_cause(const struct source *source, const struct outcome *outcome, struct text *text)
{
	u64 block = outcome->request.block;

	if (outcome->result.status == ALLOCLAB_INVALID_ARGUMENT)
		text_add(text, "%s", cause_text(outcome->result.cause));
	else if (outcome->result.status == ALLOCLAB_CORRUPT)
		text_add(text, "the allocator's records are damaged");
	else if (outcome->request.flags & ALLOCLAB_STALE)
		add_history(source, outcome, text);
	else if (outcome->result.status == ALLOCLAB_OVERFLOW)
		text_add(text, "those bytes are not all inside the %s",
			 outcome->step->op > ALLOCLAB_WRITE ? "object's data" : "block");
	else if (outcome->result.status == ALLOCLAB_INVALID_FREE)
		text_add(text, "no block starts at offset %llu", block);
	else
		text_add(text, "offset %llu is free", block);
}

static void name_origin(struct alloclab_origin origin, void *source, struct text *text)
{
	/* In a named arena, the sites of other processes are not ours to read. */
	if (origin.pid && origin.pid != (u32)getpid()) {
		text_add(text, "by process %u", origin.pid);
		return;
	}
	text_add(text, "at ");
	source_site(source, origin.site, text);
}

static struct text start_report(const struct source *source, const struct step *step, char *buffer)
{
	struct text text = text_in(buffer, REPORT_MAX);

	text_add(&text, "%s:%u: ", source_info(source)->name, step->line);
	source_format(source, step, &text);
	text_add(&text, ": ");
	return text;
}

bool outcome_report(const struct source *source, const struct outcome *outcome, FILE *out)
{
	bool rejected = outcome->result.status > ALLOCLAB_NO_MEMORY, explained = false;
	char buffer[REPORT_MAX];
	struct text text;

	if (outcome->leaked != ALLOCLAB_NONE) {
		text = start_report(source, outcome->step, buffer);
		text_add(&text, "leak: this was the last name of the block at %llu, allocated at ",
			 outcome->leaked);
		source_site(source, outcome->allocated_at, &text);
		fprintf(out, "%s\n", buffer);
	}
	for (u32 i = 0; i < outcome->fault_count; i++) {
		text = start_report(source, outcome->step, buffer);
		fault_format(&outcome->faults[i], name_origin, (void *)source, &text);
		fprintf(out, "%s\n", buffer);
		explained |= outcome->faults[i].status == outcome->result.status;
	}
	if (rejected && !explained) {
		text = start_report(source, outcome->step, buffer);
		text_add(&text, "%s: ", status_name(outcome->result.status));
		add_cause(source, outcome, &text);
		fprintf(out, "%s\n", buffer);
	}
	return rejected || outcome->fault_count || outcome->leaked != ALLOCLAB_NONE;
}

void fault_report(const struct source *source, const struct alloclab_fault *fault, FILE *out)
{
	char buffer[REPORT_MAX];
	struct text text = text_in(buffer, sizeof(buffer));

	fault_format(fault, name_origin, (void *)source, &text);
	fprintf(out, "%s: at the end: %s\n", source_info(source)->name, buffer);
}
