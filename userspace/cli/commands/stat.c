// SPDX-License-Identifier: GPL-2.0
/* alloclab stat: the eBPF counters, live or over one command. */
#include <unistd.h>

#include "measure/counters/counters.h"
#include "cli/cli.h"
#include "util/child.h"
#include "guest/vm.h"

#define SHOWN_ROWS 12

static void show(struct counters_bpf *counters, bool json)
{
	struct reading reading;

	counters_read(counters, &reading);
	if (json)
		cli_print_json(reading_json(&reading));
	else
		reading_print(&reading, SHOWN_ROWS, stdout);
	reading_free(&reading);
}

static int count(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' },
						 { "seconds", required_argument, NULL, 's' },
						 { NULL } };
	struct counters_bpf *counters;
	char why[ALLOCLAB_MESSAGE_MAX];
	int option, status = EXIT_DONE, error = 0;
	bool json = false;
	u64 seconds = 0;
	pid_t pid;

	while ((option = cli_option(&stat_command, argc, argv, "+", options)) != -1) {
		if (option == 'j')
			json = true;
		else
			seconds = cli_size("--seconds", optarg, 1, U32_MAX);
	}
	if (optind < argc && seconds)
		return cli_error("give --seconds or a COMMAND, not both");
	if (access(ALLOCLAB_DEVICE, F_OK) && optind < argc)
		return vm_rerun(NULL, argv);
	if (access(ALLOCLAB_DEVICE, F_OK))
		return cli_error("there is no %s here to watch; try `alloclab stat -- COMMAND`, "
				 "which boots a guest",
				 ALLOCLAB_DEVICE);

	if (counters_attach(&counters, why))
		return cli_error("%s", why);
	if (optind < argc)
		error = child_run(argv + optind, STDERR_FILENO, &pid, &status, why);
	else
		counters_wait(counters, seconds, !json && isatty(STDOUT_FILENO));
	if (!error)
		show(counters, json);
	counters_detach(counters);
	return error ? cli_error("%s", why) : status;
}

const struct command stat_command = {
	.name = "stat",
	.summary = "count the kernel's allocations with eBPF, live or over one command",
	.usage = "stat [--json] [--seconds N | -- COMMAND [ARGUMENT]...]\n\n"
		 "  --json       print one JSON object at the end\n"
		 "  --seconds N  stop after this long, rather than at Ctrl-C\n\n"
		 "COMMAND's output goes to standard error, and its exit status is passed on.\n"
		 "With no /dev/alloclab here, it runs in the stock guest.\n",
	.run = count,
};
