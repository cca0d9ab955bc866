// SPDX-License-Identifier: GPL-2.0
/* alloclab shell: type requests, and see the heap after each. */
#include "cli/target.h"
#include "util/scratch.h"
#include "util/word_list.h"
#include "view/shell/shell.h"

static struct scratch scratch;
static char *outbox;

static void deliver(void)
{
	outbox_deliver(outbox);
	scratch_close(&scratch);
}

/* The arguments for a shell in a guest, whose saved scripts we unpack as we exit; see save.h. */
static char **with_outbox(char **argv)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	static words_t arguments;

	if (scratch_open(&scratch, NULL, why))
		exit(cli_error("%s", why));
	outbox = xasprintf("%s/outbox", scratch.folder);
	atexit(deliver);
	words_add(&arguments, "%s", argv[0]);
	words_add(&arguments, "--outbox=%s", outbox);
	words_extend(&arguments, (const char *const *)argv + 1);
	return arguments.items;
}

static int open_arena(void *arg, const char *spec, struct alloclab **opened, char *why)
{
	const struct target *target = arg;

	return spec ? target_open_spec(target, spec, target->size, VIEW_EVENTS, opened, why) :
		      target_open(target, 0, VIEW_EVENTS, opened, why);
}

static int run_shell(struct target *target, const char *guest_outbox)
{
	const char *spec = target->arena ? NULL : target->specs.items[0];
	struct shell shell = { .saver.outbox = guest_outbox };
	char why[ALLOCLAB_MESSAGE_MAX];
	/* The host expects the file back even if nothing is saved. */
	int error = guest_outbox ? outbox_start(guest_outbox, why) : 0;

	error = error ?: session_begin(&shell.session, open_arena, target, spec, why);
	error = error ?: shell_run(&shell, why);
	session_end(&shell.session);
	free(shell.saver.path);
	if (error)
		return cli_error("%s", why);
	/* A person has already seen their mistakes, so only those in piped input count. */
	if (!shell.session.piped)
		return EXIT_DONE;
	if (shell.bad_input)
		return EXIT_USAGE;
	return shell.session.faulted ? EXIT_FAULT : EXIT_DONE;
}

static int shell_main(int argc, char **argv)
{
	static const struct option options[] = { TARGET_OPTIONS,
						 TARGET_ARENA_OPTION,
						 { "outbox", required_argument, NULL, 'o' },
						 { NULL } };
	const char *guest_outbox = NULL;
	struct target target = { 0 };
	int option, status;

	while ((option = cli_option(&shell_command, argc, argv, TARGET_LETTERS, options)) != -1) {
		if (!target_option(&target, option))
			guest_outbox = optarg;
	}
	if (optind < argc)
		exit(cli_error("shell takes no INPUT; try `alloclab run %s --steps`",
			       argv[optind]));
	if (target.specs.count > 1)
		exit(cli_error("shell takes one -a; its command `use` changes allocator"));
	if (target_needs_guest(&target))
		argv = with_outbox(argv);
	target_settle(&target, "buddy", 1024, argv, outbox);
	status = run_shell(&target, guest_outbox);
	target_destroy(&target);
	return status;
}

const struct command shell_command = {
	.name = "shell",
	.summary = "type requests, and see the heap after each",
	.usage = "shell [-a SPEC] [--size N]\n"
		 "\n"
		 "Takes the lines of a script, and also undo, use, save and others; type `help`.\n"
		 "\n"
		 "  -a SPEC           the allocator, buddy by default; see `alloclab list`\n"
		 "  --size N          the arena's size, 1K by default\n" TARGET_IN_USAGE
			 TARGET_ARENA_USAGE,
	.run = shell_main,
};
