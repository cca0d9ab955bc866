// SPDX-License-Identifier: GPL-2.0
/*
 * Running the input on every lane, and laying out the tapes. They are, in order:
 *
 *   run      the input's name; is it a script; steps; the roots' names, counted
 *   listing  for each line: its number, from the last; is it a step; its text
 *
 * and then for each lane its description and its four tapes, as lane.h has them.
 */
#include "view/web/report.h"

#include "input/lines.h"
#include "run/progress.h"
#include "util/files.h"
#include "util/strings.h"
#include "view/web/html.h"
#include "view/web/lane.h"

/* Only small heaps have their roots drawn. */
#define NAMED_ROOTS 4096
#define MOST_TOLD   20

struct runner {
	struct lane lane;
	struct replay *replay;
	struct report *report;
};

struct report {
	struct source *source;
	struct runner runners[REPORT_MAX_LANES];
	size_t count;
	u64 steps;
	VECTOR(u32) lines;   /* of a script's steps */
	struct tape listing; /* the steps, spelt by us */
	u32 last_line;
	u32 told; /* faults, on standard error */
	int error;
};

static int watch(const struct outcome *outcome, void *arg)
{
	struct runner *runner = arg;

	if (outcome->step->op == STEP_SHOW)
		return 0;
	/* Most mistakes are the same on every allocator; the page shows each lane's own. */
	if (runner == runner->report->runners && runner->report->told < MOST_TOLD)
		runner->report->told += outcome_report(runner->report->source, outcome, stderr);
	return lane_record(&runner->lane, outcome->requested ? &outcome->result : NULL);
}

struct report *report_new(struct source *source, struct alloclab *const *labs, size_t count)
{
	struct report *report = xcalloc(1, sizeof(*report));

	report->source = source;
	report->count = count;
	for (size_t i = 0; i < count; i++) {
		struct runner *runner = &report->runners[i];
		struct replay_options options = { .watch = watch, .arg = runner, .single = true };

		runner->report = report;
		runner->replay = replay_new(labs[i], source, &options);
		report->error = lane_init(&runner->lane, labs[i]) ?: report->error;
	}
	return report;
}

void report_free(struct report *report)
{
	if (!report)
		return;
	for (size_t i = 0; i < report->count; i++) {
		replay_free(report->runners[i].replay);
		lane_destroy(&report->runners[i].lane);
	}
	free(report->lines.items);
	free(report->listing.items);
	free(report);
}

static void list_line(struct tape *listing, u32 *last, u32 number, bool is_step, const char *text)
{
	tape_signed(listing, (s64)number - *last);
	tape_number(listing, is_step);
	tape_string(listing, text);
	*last = number;
}

static void list_step(struct report *report, const struct step *step)
{
	char line[STEP_TEXT_MAX];
	struct text text = text_in(line, sizeof(line));

	source_format(report->source, step, &text);
	list_line(&report->listing, &report->last_line, step->line, true, line);
	if (source_info(report->source)->script)
		*vector_push(&report->lines) = step->line;
	report->steps++;
}

static int run_lane(struct runner *runner, const struct step *steps, size_t count, char *why)
{
	struct lane *lane = &runner->lane;
	int error;

	explain_why(why, "%s: cannot walk the heap", alloclab_info(lane->lab)->spec);
	error = replay_steps(runner->replay, steps, count, why);
	/* A generated program stops where it gets no object, and the other lanes go on. */
	while (!error && lane->shadow.step <= runner->report->steps)
		error = lane_record(lane, NULL);
	return error;
}

static int refuse(const struct report *report, const char *what, u64 limit, char *why)
{
	return explain(why, -E2BIG,
		       "%s: a page holds %llu %s, over all its allocators; "
		       "give it fewer of them or a shorter input, or use `compare`",
		       source_info(report->source)->name, limit, what);
}

static int run_steps(struct report *report, const struct step *steps, size_t count, char *why)
{
	u64 extents = 0;
	int error = 0;

	for (size_t i = 0; i < count; i++) {
		if (steps[i].op != STEP_SHOW)
			list_step(report, &steps[i]);
	}
	if (report->steps * report->count > REPORT_MAX_STEPS)
		return refuse(report, "requests", REPORT_MAX_STEPS, why);
	for (size_t i = 0; i < report->count && !error; i++) {
		error = run_lane(&report->runners[i], steps, count, why);
		extents += report->runners[i].lane.shadow.numbered;
	}
	if (extents > REPORT_MAX_EXTENTS)
		return refuse(report, "changes to blocks", REPORT_MAX_EXTENTS, why);
	return error;
}

int report_record(struct report *report, char *why)
{
	struct progress progress = progress_start(source_info(report->source)->name);
	const struct step *steps;
	int count = 0, error = report->error;

	if (error)
		return explain(why, error, "cannot walk the heap: %s", strerror(-error));
	while (!error && (count = source_read(report->source, &steps, why)) > 0) {
		error = run_steps(report, steps, count, why);
		if (progress_is_due(&progress))
			progress_show(&progress, report->steps, source_progress(report->source));
	}
	progress_end(&progress);
	return error ?: count;
}

u64 report_steps(const struct report *report)
{
	return report->steps;
}

u64 report_rejected(const struct report *report)
{
	u64 rejected = 0;

	for (size_t i = 0; i < report->count; i++)
		rejected += replay_totals(report->runners[i].replay)->rejected;
	return rejected;
}

/* A script reads best as its author wrote it, comments and all. A pipe cannot be read twice. */
static bool list_script(const struct report *report, const char *path, struct tape *listing)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct lines *lines;
	struct line line;
	size_t found = 0;
	u32 last = 0;

	if (!source_info(report->source)->script || !strcmp(path, "-") || !is_regular(path) ||
	    lines_open(path, &lines, why))
		return false;
	while (lines_next(lines, &line, why) > 0) {
		bool is_step = found < report->steps && report->lines.items[found] == line.number;

		list_line(listing, &last, line.number, is_step, line.text);
		found += is_step;
	}
	lines_close(lines);
	return found == report->steps;
}

static void describe_run(const struct report *report, struct tape *tape)
{
	const struct source_info *info = source_info(report->source);
	u32 roots = info->objects ? min_t(u64, info->names, NAMED_ROOTS) : 0;

	tape_string(tape, base_name(info->name));
	tape_number(tape, info->script);
	tape_number(tape, report->steps);
	tape_number(tape, roots);
	for (u32 root = 0; root < roots; root++) {
		char name[STEP_TEXT_MAX];
		struct text text = text_in(name, sizeof(name));

		source_name(report->source, root, &text);
		tape_string(tape, name);
	}
}

static int write_lane(const struct lane *lane, const char *spec, FILE *out)
{
	struct tape about = { 0 };
	const struct tape *tapes[] = { &about,	       &lane->shadow.tape, &lane->stories,
				       &lane->figures, &lane->lists,	   NULL };
	int error = lane_describe(lane, base_name(spec), &about);

	for (size_t i = 0; tapes[i] && !error; i++)
		error = html_tape(out, tapes[i]);
	free(about.items);
	return error;
}

int report_write(struct report *report, const char *path, const char *const *specs, FILE *out,
		 char *why)
{
	struct tape run = { 0 }, script = { 0 };
	bool as_written = list_script(report, path, &script);
	int error;

	describe_run(report, &run);
	html_begin(out);
	error = html_tape(out, &run) ?: html_tape(out, as_written ? &script : &report->listing);
	for (size_t i = 0; i < report->count && !error; i++)
		error = write_lane(&report->runners[i].lane, specs[i], out);
	html_end(out);
	free(run.items);
	free(script.items);
	return error ? explain(why, error, "cannot pack the page: %s", strerror(-error)) : 0;
}
