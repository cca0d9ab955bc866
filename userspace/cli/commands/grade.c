// SPDX-License-Identifier: GPL-2.0
/* alloclab grade: marks a class's submissions, or exports an autograder that will. */
#include <unistd.h>

#include "cli/cli.h"
#include "course/grade/grade.h"
#include "course/grade/pool.h"

#define MOST_JOBS 1024

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "output", required_argument, NULL, 'o' },
						 { "key", required_argument, NULL, 'k' },
						 { "jobs", required_argument, NULL, 'j' },
						 { "one", no_argument, NULL, '1' },
						 { "gradescope", required_argument, NULL, 'g' },
						 { NULL } };
	struct grade_options grading = { .jobs = max(sysconf(_SC_NPROCESSORS_ONLN), 1L) };
	const char *key_file = NULL, *zip = NULL;
	char why[ALLOCLAB_MESSAGE_MAX];
	struct lab lab;
	int option, error;

	while ((option = cli_option(&grade_command, argc, argv, "o:j:", options)) != -1) {
		if (option == 'o')
			grading.output = optarg;
		else if (option == 'k')
			key_file = optarg;
		else if (option == 'j')
			grading.jobs = cli_size("--jobs", optarg, 1, MOST_JOBS);
		else if (option == 'g')
			zip = optarg;
		else
			grading.one = true;
	}
	if (argc - optind != (zip ? 1 : 2) || (grading.output && !*grading.output))
		return cli_error("usage: alloclab %s", grade_command.usage);
	grading.submissions = argv[optind + 1];

	if (lab_key(key_file, &grading.key, why) || lab_load(&lab, argv[optind], why))
		return cli_error("%s", why);
	error = zip ? grade_export(&lab, key_file, zip, why) : grade_class(&lab, &grading, why);
	lab_free(&lab);
	if (error)
		cli_error("%s", why);
	return pool_interrupted() ? 128 + pool_interrupted() : error ? EXIT_USAGE : EXIT_DONE;
}

const struct command grade_command = {
	.name = "grade",
	.summary = "mark a class's submissions, or export a Gradescope autograder",
	.usage =
		"grade LAB SUBMISSIONS [-o DIR] [--key FILE] [--jobs N] [--one]\n"
		"       alloclab grade LAB --gradescope FILE.zip [--key FILE]\n\n"
		"LAB is a lab's name or folder. SUBMISSIONS is a folder or a zip that holds a folder\n"
		"or a zip for each student, named by their id. A second run grades only what changed.\n\n"
		"  -o DIR            where grades.csv and each results.json go: grades, or\n"
		"                    grades-LAB if that holds another lab's marks\n"
		"  --key FILE        the course secret, which is mixed into every seed\n"
		"  --jobs N          how many to grade at once (one for each core)\n"
		"  --one             SUBMISSIONS is one student's; write DIR/results.json\n"
		"  --gradescope ZIP  write an autograder to upload\n",
	.run = run,
};
