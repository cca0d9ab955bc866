// SPDX-License-Identifier: GPL-2.0
/* Words what went wrong in a step, as `file:line: cause`. */
#include "trace/replay.h"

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
		text_add(text, "those bytes are not all inside the block");
	else if (outcome->result.status == ALLOCLAB_INVALID_FREE)
		text_add(text, "no block starts at offset %llu", block);
	else
		text_add(text, "offset %llu is free", block);
}

static void add_fault(const struct source *source, const struct alloclab_fault *fault,
		      struct text *text)
{
	text_add(text, "%s at byte %lld of the block at %llu", status_name(fault->status), fault->at, fault->block);
}

static struct text start_report(const struct source *source, const struct step *step, char *buffer)
{
	struct text text = text_in(buffer, REPORT_MAX);

	text_add(&text, "%s:%u: ", source ? source_info(source)->name : "script", step->line);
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
		add_fault(source, &outcome->faults[i], &text);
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

	add_fault(source, fault, &text);
	fprintf(out, "%s: at the end: %s\n", source ? source_info(source)->name : "script", buffer);
}
