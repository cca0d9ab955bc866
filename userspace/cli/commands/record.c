// SPDX-License-Identifier: GPL-2.0
/* alloclab record: makes a trace of a program's allocations, or of the guest kernel's. */
#include <limits.h>
#include <unistd.h>

#include "cli/cli.h"
#include "input/record/inputs.h"
#include "input/record/record.h"
#include "util/files.h"
#include "util/strings.h"

/* A name that no file has yet, since an earlier recording may be hard to make again. */
static const char *default_output(const char *program, const char *format)
{
	static char name[PATH_MAX];

	snprintf(name, sizeof(name), "%s.%s.zst", base_name(program), format);
	for (int copy = 2; exists(name); copy++)
		snprintf(name, sizeof(name), "%s-%d.%s.zst", base_name(program), copy, format);
	fprintf(stderr, "alloclab: recording to %s\n", name);
	return name;
}

static int record_main(int argc, char **argv)
{
	static const struct option options[] = { { "output", required_argument, NULL, 'o' },
						 { "kernel", required_argument, NULL, 'k' },
						 { "wait", no_argument, NULL, 'w' },
						 { NULL } };
	static const char *const layers[] = { "slab", "pages", NULL };
	char why[ALLOCLAB_MESSAGE_MAX];
	const char *output = NULL, *layer = NULL;
	bool wait = false;
	int option, status = 0, error;

	while ((option = cli_option(&record_command, argc, argv, "+o:", options)) != -1) {
		if (option == 'o')
			output = optarg;
		else if (option == 'w')
			wait = true;
		else
			layer = layers[cli_choice("--kernel", optarg, layers)];
	}
	if (optind == argc)
		return cli_error("record needs a command: record [-o FILE] -- COMMAND...");
	if (output && !strcmp(output, "-"))
		return cli_error("-o needs a file, since standard output is the command's");
	if (wait && layer)
		return cli_error("--wait is for recording a program, not the kernel");
	output = output ?: default_output(argv[optind], layer ? "ftrace" : "mtrace");
	protect_command(argv + optind);
	if (layer && access(ALLOCLAB_DEVICE, F_OK))
		return record_guest(output, layer, argv + optind);

	error = layer ? record_kernel(output, layer, argv + optind, &status, why) :
			record_program(output, argv + optind, wait, &status, why);
	if (error)
		cli_error("%s", why);
	return error && !status ? EXIT_USAGE : status;
}

const struct command record_command = {
	.name = "record",
	.summary = "record a program's or the kernel's allocations",
	.usage =
		"record [-o FILE] [--wait | --kernel slab|pages] -- COMMAND...\n"
		"\n"
		"Runs COMMAND, whose output and exit status pass through, and writes a trace of its\n"
		"calls to malloc, new and their kin. Each child process gets its own, FILE.PID.\n"
		"\n"
		"  -o FILE              the trace; compressed if it ends in .gz, .bz2, .xz or .zst\n"
		"                       (default: a new file that is named after COMMAND)\n"
		"  --wait               wait for children that outlive COMMAND, or for Ctrl-C\n"
		"  --kernel slab|pages  instead, trace the guest kernel's own allocator meanwhile\n",
	.run = record_main,
};
