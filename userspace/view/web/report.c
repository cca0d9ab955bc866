// SPDX-License-Identifier: GPL-2.0
/*
 * Running the input on every arena, and laying out the sections. They are, in order:
 *
 *   run      the input's name; is it a script; steps; the roots' names, counted
 *   listing  for each line: its number, from the last; is it a step; its text
 *
 * and then for each arena its five sections, as recording.h has them.
 */
#include "view/web/report.h"

#include "input/lines.h"
#include "run/progress.h"
#include "util/files.h"
#include "util/strings.h"
#include "view/web/html.h"
#include "view/web/recording.h"

/* Only small heaps have their roots drawn. */
#define NAMED_ROOTS  4096U
#define MAX_REPORTED 20

/* One arena's run. */
struct run {
	struct page_recording recording;
	struct replay *replay;
	struct source *source;
	u32 reports_left; /* faults that may yet be told on standard error */
};

struct recorder {
	struct report *report;
	struct run runs[REPORT_MAX_ARENAS];
	VECTOR(u32) lines;     /* of a script's steps */
	struct buffer listing; /* the steps, spelt by us */
	u32 last_line;
};

static int record_outcome(const struct outcome *outcome, void *arg)
{
	struct run *run = arg;

	if (outcome->step->op == STEP_SHOW)
		return 0;
	if (run->reports_left)
		run->reports_left -= outcome_report(run->source, outcome, stderr);
	return page_recording_add_step(&run->recording,
				       outcome->requested ? &outcome->result : NULL);
}

static int start_run(struct run *run, struct alloclab *lab, struct source *source)
{
	struct replay_options options = { .watch = record_outcome, .arg = run, .single = true };

	run->source = source;
	run->replay = replay_new(lab, source, &options);
	return page_recording_init(&run->recording, lab);
}

static void list_line(struct buffer *listing, u32 *last, u32 number, bool is_step, const char *text)
{
	put_signed(listing, (s64)number - *last);
	put_number(listing, is_step);
	put_string(listing, text);
	*last = number;
}

static void list_step(struct recorder *recorder, const struct step *step)
{
	struct report *report = recorder->report;
	char line[STEP_TEXT_MAX];
	struct text text = text_in(line, sizeof(line));

	source_format(report->source, step, &text);
	list_line(&recorder->listing, &recorder->last_line, step->line, true, line);
	if (source_info(report->source)->script)
		*vector_push(&recorder->lines) = step->line;
	report->steps++;
}

static int refuse(const struct report *report, const char *what, u64 limit, char *why)
{
	return explain(why, -E2BIG,
		       "%s: a page holds %llu %s, over all its allocators; "
		       "give it fewer of them or a shorter input, or use `compare`",
		       source_info(report->source)->name, limit, what);
}

static int record_steps(struct recorder *recorder, const struct step *steps, size_t count,
			char *why)
{
	const struct report *report = recorder->report;
	u64 extents = 0;
	int error = 0;

	for (size_t i = 0; i < count; i++) {
		if (steps[i].op != STEP_SHOW)
			list_step(recorder, &steps[i]);
	}
	if (report->steps * report->count > REPORT_MAX_STEPS)
		return refuse(report, "requests", REPORT_MAX_STEPS, why);
	for (size_t i = 0; i < report->count && !error; i++) {
		struct page_recording *rec = &recorder->runs[i].recording;

		explain_why(why, "%s: cannot walk the heap", alloclab_info(rec->lab)->spec);
		error = replay_steps(recorder->runs[i].replay, steps, count, why);
		/* A generated program stops where it gets no object, and the other runs go on. */
		while (!error && rec->snapshot.step <= report->steps)
			error = page_recording_add_step(rec, NULL);
		extents += rec->snapshot.numbered;
	}
	if (extents > REPORT_MAX_EXTENTS)
		return refuse(report, "changes to blocks", REPORT_MAX_EXTENTS, why);
	return error;
}

static int record_input(struct recorder *recorder, char *why)
{
	const struct report *report = recorder->report;
	struct progress progress = progress_start(source_info(report->source)->name);
	const struct step *steps;
	int count = 0, error = 0;

	while (!error && (count = source_read(report->source, &steps, why)) > 0) {
		error = record_steps(recorder, steps, count, why);
		if (progress_is_due(&progress))
			progress_show(&progress, report->steps, source_progress(report->source));
	}
	progress_end(&progress);
	return error ?: count;
}

/* A script reads best as its author wrote it, comments and all. A pipe cannot be read twice. */
static bool list_script(const struct recorder *recorder, struct buffer *listing)
{
	const struct report *report = recorder->report;
	const char *path = report->path;
	char why[ALLOCLAB_MESSAGE_MAX];
	struct lines *lines;
	struct line line;
	size_t found = 0;
	u32 last = 0;

	if (!source_info(report->source)->script || !strcmp(path, "-") || !is_regular(path) ||
	    lines_open(path, &lines, why))
		return false;
	while (lines_next(lines, &line, why) > 0) {
		bool is_step = found < report->steps && recorder->lines.items[found] == line.number;

		list_line(listing, &last, line.number, is_step, line.text);
		found += is_step;
	}
	lines_close(lines);
	return found == report->steps;
}

static void write_run(const struct report *report, FILE *out)
{
	const struct source_info *info = source_info(report->source);
	u32 roots = info->objects ? min(info->names, NAMED_ROOTS) : 0;
	struct buffer about __free(vector) = { 0 };

	put_string(&about, base_name(info->name));
	put_number(&about, info->script);
	put_number(&about, report->steps);
	put_number(&about, roots);
	for (u32 root = 0; root < roots; root++) {
		char name[STEP_TEXT_MAX];
		struct text text = text_in(name, sizeof(name));

		source_name(report->source, root, &text);
		put_string(&about, name);
	}
	html_section(out, &about);
}

static int write_page(const struct recorder *recorder, FILE *out, char *why)
{
	const struct report *report = recorder->report;
	struct buffer script __free(vector) = { 0 };
	int error = 0;

	html_begin(out);
	write_run(report, out);
	html_section(out, list_script(recorder, &script) ? &script : &recorder->listing);
	for (size_t i = 0; i < report->count && !error; i++)
		error = page_recording_write(&recorder->runs[i].recording,
					     base_name(report->specs[i]), out);
	html_end(out);
	return error ? explain(why, error, "cannot walk the heap: %s", strerror(-error)) : 0;
}

int report_write(struct report *report, FILE *out, char *why)
{
	/* Most mistakes are the same on every allocator, so only the first one's are told. */
	struct recorder recorder = { report, .runs[0].reports_left = MAX_REPORTED };
	int error = 0;

	for (size_t i = 0; i < report->count; i++)
		error = start_run(&recorder.runs[i], report->labs[i], report->source) ?: error;
	if (error)
		explain_why(why, "cannot walk the heap: %s", strerror(-error));
	error = error ?: record_input(&recorder, why) ?: write_page(&recorder, out, why);

	for (size_t i = 0; i < report->count; i++) {
		report->rejected += replay_totals(recorder.runs[i].replay)->rejected;
		replay_free(recorder.runs[i].replay);
		page_recording_destroy(&recorder.runs[i].recording);
	}
	free(recorder.lines.items);
	free(recorder.listing.items);
	return error;
}
