// SPDX-License-Identifier: GPL-2.0
/* alloclab vm: a shell or a command in a guest. */
#include <unistd.h>

#include "cli/cli.h"
#include "util/outfile.h"
#include "guest/vm.h"
#include "util/word_list.h"

/* As timeout(1) has them, since 1 and 2 may be the command's own. */
#define EXIT_HUNG    124
#define EXIT_CRASHED 125

struct arguments {
	struct vm_options vm;
	words_t put, get, modules;
	const char *log, *bundle, *bundle_action;
	bool strict;
};

static const struct option options[] = {
	{ "kernel", required_argument, NULL, 'k' },  { "build-tree", required_argument, NULL, 'b' },
	{ "arch", required_argument, NULL, 'a' },    { "append", required_argument, NULL, 'A' },
	{ "cpus", required_argument, NULL, 'c' },    { "memory", required_argument, NULL, 'm' },
	{ "put", required_argument, NULL, 'p' },     { "get", required_argument, NULL, 'g' },
	{ "no-load", no_argument, NULL, 'n' },	     { "parameters", required_argument, NULL, 'P' },
	{ "module", required_argument, NULL, 'M' },  { "kunit", no_argument, NULL, 'K' },
	{ "icount", no_argument, NULL, 'i' },	     { "gdb", no_argument, NULL, 'd' },
	{ "timeout", required_argument, NULL, 't' }, { "log", required_argument, NULL, 'l' },
	{ "strict", no_argument, NULL, 's' },	     { "pack", required_argument, NULL, 'z' },
	{ "unpack", required_argument, NULL, 'x' },  { 0 },
};

static void take_option(struct arguments *arguments, int option)
{
	static const char *const architectures[] = { "amd64", "arm64", "x86_64", "aarch64", NULL };
	struct vm_options *vm = &arguments->vm;

	/* Inputs are protected now, because --log is opened before the guest looks at them. */
	switch (option) {
	case 'k':
		outfile_protect(optarg);
		vm->kernel = optarg;
		break;
	case 'b':
		vm->build_tree = optarg;
		break;
	case 'a':
		vm->arch = architectures[cli_choice("--arch", optarg, architectures) % 2];
		break;
	case 'A':
		vm->kernel_arguments = optarg;
		break;
	case 'c':
		vm->cpus = cli_size("--cpus", optarg, 1, 8);
		break;
	case 'm':
		vm->memory = cli_size("--memory", optarg, 256 << 20, 256ULL << 30);
		break;
	case 'p':
		outfile_protect_tree(optarg);
		words_add(&arguments->put, "%s", optarg);
		break;
	case 'g':
		words_add(&arguments->get, "%s", optarg);
		break;
	case 'M':
		outfile_protect(optarg);
		words_add(&arguments->modules, "%s", optarg);
		break;
	case 'P':
		vm->module_parameters = optarg;
		break;
	case 't':
		vm->time_limit = cli_size("--timeout", optarg, 1, 1 << 20);
		break;
	case 'l':
		arguments->log = optarg;
		break;
	case 'z':
	case 'x':
		arguments->bundle = optarg;
		arguments->bundle_action = option == 'z' ? "pack" : "unpack";
		break;
	default:
		vm->no_load |= option == 'n';
		vm->kunit |= option == 'K';
		vm->icount |= option == 'i';
		vm->gdb |= option == 'd';
		arguments->strict |= option == 's';
	}
}

static int exit_status(const struct arguments *arguments, const struct vm_result *result)
{
	vm_report(result);
	if (result->outcome != VM_EXITED)
		return result->outcome == VM_PANICKED ? EXIT_CRASHED : EXIT_HUNG;
	if (result->status == 126 && !result->warned)
		fputs(result->log, stderr); /* a module that will not load says why there */
	if (result->missing && arguments->get.count == 1)
		cli_error("the command left no file for --get %s", arguments->get.items[0]);
	else if (result->missing)
		cli_error("the command did not leave %u of the files of --get", result->missing);
	if (result->warned && arguments->strict)
		return EXIT_CRASHED;
	return result->status ?: result->missing ? EXIT_FAULT : EXIT_DONE;
}

static int run_guest(const struct arguments *arguments, char **command)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct vm_result result;
	struct outfile log = { 0 };
	int status;

	if (arguments->log && outfile_open(&log, arguments->log, why))
		return cli_error("%s", why);
	if (!*command && isatty(STDIN_FILENO))
		fputs("Booting a guest. The module's files are in /sys/kernel/debug/alloclab.\n"
		      "`exit` leaves, and so does Ctrl-] if the guest is stuck.\n",
		      stderr);
	if (vm_run(&arguments->vm, (const char *const *)command, &result)) {
		outfile_abandon(&log);
		return EXIT_USAGE;
	}
	status = exit_status(arguments, &result);
	if (arguments->log) {
		fputs(result.log, log.stream);
		if (outfile_commit(&log, why))
			status = cli_error("%s", why);
	}
	free(result.log);
	return status;
}

static int run(int argc, char **argv)
{
	struct arguments arguments = { .vm.input = "-", .strict = getenv("ALLOCLAB_STRICT") };
	int option, status;

	while ((option = cli_option(&vm_command, argc, argv, "+", options)) != -1)
		take_option(&arguments, option);
	arguments.vm.put = words_of(&arguments.put);
	arguments.vm.get = words_of(&arguments.get);
	arguments.vm.modules = words_of(&arguments.modules);
	if (!arguments.bundle)
		status = run_guest(&arguments, argv + optind);
	else if (vm_bundle(arguments.bundle_action, arguments.bundle, &arguments.vm))
		status = EXIT_USAGE;
	else
		status = EXIT_DONE;
	words_free(&arguments.put);
	words_free(&arguments.get);
	words_free(&arguments.modules);
	return status;
}

const struct command vm_command = {
	.name = "vm",
	.summary = "run a shell or a command in a guest, with the module loaded",
	.usage =
		"vm [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
		"\n"
		"  --kernel NAME      stock (the default), stock-6.1, debug, lean, or an image's path\n"
		"  --build-tree DIR   the tree that modules for that image are built against\n"
		"  --arch ARCH        amd64 or arm64; this machine's by default\n"
		"  --cpus N           2 by default\n"
		"  --memory SIZE      1G by default, 2G for the debug kernel\n"
		"  --put FILE         copy a file or folder into the guest's working folder\n"
		"  --get FILE         copy the file of that base name back when the command ends\n"
		"  --no-load          leave alloclab.ko for you to load\n"
		"  --parameters TEXT  alloclab.ko's parameters\n"
		"  --module FILE.ko   load this module too\n"
		"  --append TEXT      more arguments for the kernel\n"
		"  --kunit            load the module with its KUnit suites (debug kernel)\n"
		"  --icount           one CPU, whose nanosecond clock counts instructions\n"
		"  --gdb              wait for gdb, with the module's symbols ready\n"
		"  --timeout SECONDS  give up after this long\n"
		"  --log FILE         save the kernel's log\n"
		"  --strict           fail if the kernel gives a warning\n"
		"  --pack FILE        make a bundle for offline use, with the --kernel given too\n"
		"  --unpack FILE      take the kernels from such a bundle\n"
		"\n"
		"The exit status is COMMAND's; 124 if the guest hung, 125 if it panicked.\n",
	.run = run,
};
