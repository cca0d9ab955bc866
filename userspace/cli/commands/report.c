// SPDX-License-Identifier: GPL-2.0
/* alloclab report: writes a page that steps through a run. */
#include "view/web/report.h"

#include "base/settings.h"
#include "cli/sizing.h"
#include "util/outfile.h"

static int open_arenas(struct report *report, const struct target *target, char *why)
{
	struct alloclab **labs = report->labs;

	for (size_t i = 0; i < target->specs.count; i++) {
		int error = target_open(target, i, REPORT_EVENTS, &labs[i], why);

		if (error)
			return error;
		report->count++;
		if (alloclab_info(labs[i])->collected != alloclab_info(labs[0])->collected)
			return explain(why, -EINVAL,
				       "collectors and manual allocators take different requests, "
				       "so they cannot share a timeline; `compare` takes both");
	}
	return 0;
}

static int make_report(struct report *report, struct target *target, struct input *input,
		       const char *output)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct outfile page;

	if (sizing_fit(target, input, why))
		return cli_input_error(why);
	if (open_arenas(report, target, why) || outfile_open(&page, output, why))
		return cli_error("%s", why);
	report->path = input->name;
	report->specs = target->specs.items;
	if (input_open_for(input, alloclab_info(report->labs[0])->collected, 0, &report->source,
			   why) ||
	    report_write(report, page.stream, why)) {
		outfile_abandon(&page);
		return cli_input_error(why);
	}
	if (outfile_commit(&page, why))
		return cli_error("%s", why);
	if (outfile_descriptor(output) != STDOUT_FILENO)
		printf("wrote %s, with %llu steps; open it in a browser\n", output, report->steps);
	return report->rejected ? EXIT_FAULT : EXIT_DONE;
}

static int report_main(int argc, char **argv)
{
	static const struct option options[] = { TARGET_OPTIONS,
						 { "output", required_argument, NULL, 'o' },
						 { NULL } };
	struct target target = { 0 };
	struct report report = { 0 };
	const char *output = NULL;
	struct input input;
	int option, status;

	while ((option = cli_option(&report_command, argc, argv, TARGET_LETTERS "o:", options)) !=
	       -1) {
		if (!target_option(&target, option))
			output = optarg;
	}
	if (argc - optind != 1 || !output)
		exit(cli_error("report needs one INPUT, and -o FILE.html"));
	if (target.specs.count > REPORT_MAX_ARENAS)
		exit(cli_error("a page has room for %d allocators side by side",
			       REPORT_MAX_ARENAS));
	input = (struct input){ argv[optind], target_has_size(&target) };
	outfile_protect(input.name); /* a guest may be the one to read it */
	sizing_settle(&target, CHOICES("slab"), argv, output);
	status = make_report(&report, &target, &input, output);

	source_close(report.source);
	input_close(&input);
	while (report.count)
		alloclab_close(report.labs[--report.count]);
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
