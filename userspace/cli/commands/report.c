// SPDX-License-Identifier: GPL-2.0
/* alloclab report: writes a page that steps through a run. */
#include "view/web/report.h"

#include <unistd.h>

#include "cli/sizing.h"
#include "base/settings.h"
#include "util/outfile.h"

struct job {
	struct input input;
	const char *output;
	struct alloclab *labs[REPORT_MAX_LANES];
	size_t count;
	struct source *source;
	struct report *report;
};

static int open_arenas(struct job *job, const struct target *target, char *why)
{
	for (; job->count < target->specs.count; job->count++) {
		int error =
			target_open(target, job->count, REPORT_EVENTS, &job->labs[job->count], why);

		if (error)
			return error;
	}
	for (size_t i = 1; i < job->count; i++) {
		if (alloclab_info(job->labs[i])->collected !=
		    alloclab_info(job->labs[0])->collected)
			return explain(why, -EINVAL,
				       "collectors and manual allocators take different requests, "
				       "so they cannot share a timeline; `compare` takes both");
	}
	return 0;
}

static int record(struct job *job, char *why)
{
	bool collected = alloclab_info(job->labs[0])->collected;
	int error = input_open_for(&job->input, collected, 0, &job->source, why);

	if (error)
		return error;
	job->report = report_new(job->source, job->labs, job->count);
	return report_record(job->report, why);
}

static int make_report(struct job *job, struct target *target)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct outfile page;

	if (sizing_fit(target, &job->input, why))
		return cli_input_error(why);
	if (open_arenas(job, target, why) || outfile_open(&page, job->output, why))
		return cli_error("%s", why);
	if (record(job, why) ||
	    report_write(job->report, job->input.name, target->specs.items, page.stream, why)) {
		outfile_abandon(&page);
		return cli_input_error(why);
	}
	if (outfile_commit(&page, why))
		return cli_error("%s", why);
	if (outfile_descriptor(job->output) != STDOUT_FILENO)
		printf("wrote %s, with %llu steps; open it in a browser\n", job->output,
		       report_steps(job->report));
	return report_rejected(job->report) ? EXIT_FAULT : EXIT_DONE;
}

static int report_main(int argc, char **argv)
{
	static const struct option options[] = { TARGET_OPTIONS,
						 { "output", required_argument, NULL, 'o' },
						 { NULL } };
	struct target target = { 0 };
	struct job job = { 0 };
	int option, status;

	while ((option = cli_option(&report_command, argc, argv, TARGET_LETTERS "o:", options)) !=
	       -1) {
		if (!target_option(&target, option))
			job.output = optarg;
	}
	if (argc - optind != 1 || !job.output)
		exit(cli_error("report needs one INPUT, and -o FILE.html"));
	if (target.specs.count > REPORT_MAX_LANES)
		exit(cli_error("a page has room for %d allocators side by side", REPORT_MAX_LANES));
	job.input = (struct input){ argv[optind], target_has_size(&target) };
	outfile_protect(job.input.name); /* a guest may be the one to read it */
	sizing_settle(&target, CHOICES("slab"), argv, job.output);
	status = make_report(&job, &target);

	report_free(job.report);
	source_close(job.source);
	input_close(&job.input);
	while (job.count)
		alloclab_close(job.labs[--job.count]);
	target_destroy(&target);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "write an offline page that steps through a run",
	.usage = "report INPUT [-a SPEC]... [--size N] -o FILE.html\n"
		 "\n"
		 "INPUT is anything that `run` takes.\n"
		 "\n"
		 "  -a SPEC           an allocator, slab by default; several stand side by side\n"
		 "  --size N          each arena's size: " SIZING_USAGE TARGET_IN_USAGE
		 "  -o FILE.html      where to write the page; - for standard output\n",
	.run = report_main,
};
