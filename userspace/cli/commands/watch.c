// SPDX-License-Identifier: GPL-2.0
/* alloclab watch: follows one of the kernel's arenas while other programs use it. */
#include "view/text/watch.h"

#include "cli/cli.h"
#include "view/text/view.h"

static int watch_main(int argc, char **argv)
{
	static const struct option options[] = { { "interval", required_argument, NULL, 'i' },
						 { "count", required_argument, NULL, 'n' },
						 { NULL } };
	struct alloclab_options arena = { .home = ALLOCLAB_KERNEL, .events = VIEW_EVENTS };
	char why[ALLOCLAB_MESSAGE_MAX];
	u64 interval = 500, count = 0;
	struct alloclab *lab;
	int option, error;

	while ((option = cli_option(&watch_command, argc, argv, "n:", options)) != -1) {
		if (option == 'i')
			interval = cli_size("--interval", optarg, 10, 3600000);
		else
			count = cli_size("--count", optarg, 1, U32_MAX);
	}
	if (argc - optind != 1)
		return cli_error("watch needs the name of one arena, such as buddy or slab");
	if (access(ALLOCLAB_DEVICE, F_OK))
		return cli_error("watch needs " ALLOCLAB_DEVICE ": run it inside `alloclab vm`");
	arena.name = argv[optind];
	if (alloclab_open(&arena, &lab, why))
		return cli_error("%s", why);
	error = watch_arena(lab, interval, count);
	alloclab_close(lab);
	return error ? cli_error("cannot watch %s: %s", arena.name, strerror(-error)) : EXIT_DONE;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "follow a kernel arena while other programs use it",
	.usage = "watch ARENA [--interval MS] [--count N]\n"
		 "\n"
		 "ARENA is a name from /sys/kernel/debug/alloclab/arenas, such as buddy or slab.\n"
		 "\n"
		 "  --interval MS     how often to look, 500 by default\n"
		 "  -n, --count N     print N pictures, one now and one at each change, and stop\n",
	.run = watch_main,
};
