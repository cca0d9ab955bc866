// SPDX-License-Identifier: GPL-2.0
/* alloclab bench: times the allocators beside their peers. */
#include "measure/bench/workloads.h"
#include "base/settings.h"
#include "cli/cli.h"
#include "run/compare/row.h"
#include "util/paths.h"
#include "util/word_list.h"

#define TLS_TUNABLE "glibc.rtld.optional_static_tls=16384"

/* jemalloc can be loaded only into a process that set thread storage aside as it started. */
static void restart_with_static_tls(char **argv)
{
	const char *tunables = getenv("GLIBC_TUNABLES");
	char *more __free(free) =
		xasprintf("%s%s" TLS_TUNABLE, tunables ?: "", tunables ? ":" : "");
	char *program __free(free) = project_path("build/alloclab");
	words_t words __free(words) = { 0 };

	if (tunables && strstr(tunables, TLS_TUNABLE))
		return;
	words_add(&words, "%s", program);
	words_extend(&words, (const char *const *)argv);
	setenv("GLIBC_TUNABLES", more, 1);
	/* If this returns, jemalloc will be named as missing, with the loader's reason. */
	execv(program, words.items);
}

static int report(struct bench *bench, bool json)
{
	json_t *peer;
	size_t i;

	if (bench->only && !json_array_size(bench->rows) && !json_array_size(bench->missing))
		return cli_error("no workload matches '%s'; see `alloclab bench --help`",
				 bench->only);
	if (json) {
		cli_print_json(
			json_pack("{s:O, s:O}", "rows", bench->rows, "missing", bench->missing));
		return EXIT_DONE;
	}
	bench_print(bench, stdout);
	json_array_foreach(bench->missing, i, peer)
		cli_error("no figure for %s: %s", row_text(peer, "allocator"),
			  row_text(peer, "why"));
	return EXIT_DONE;
}

/* Reads every trace first, so that a bad one is refused before any time is spent. */
static int run_with_traces(struct bench *bench, char **inputs, bool in_kernel, bool json)
{
	struct workload *traces __free(free) = xcalloc(bench->trace_count, sizeof(*traces));
	char why[ALLOCLAB_MESSAGE_MAX];
	int error = 0, status;

	for (size_t i = 0; i < bench->trace_count && !error; i++)
		error = workload_from_trace(&traces[i], inputs[i], why);
	bench->traces = traces;
	bench->rows = must(json_array());
	bench->missing = must(json_array());
	if (!error)
		error = in_kernel ? bench_kernel(bench, why) : bench_host(bench, why);
	status = error ? cli_error("%s", why) : report(bench, json);
	for (size_t i = 0; i < bench->trace_count; i++)
		free(traces[i].steps);
	json_decref(bench->rows);
	json_decref(bench->missing);
	return status;
}

static int bench(int argc, char **argv)
{
	static const struct option options[] = {
		{ "allocator", required_argument, NULL, 'a' },
		{ "in", required_argument, NULL, 'i' },
		{ "only", required_argument, NULL, 'o' },
		{ "samples", required_argument, NULL, 's' },
		{ "json", no_argument, NULL, 'j' },
		{ NULL, 0, NULL, 0 },
	};
	words_t specs __free(words) = { 0 };
	struct bench run = { .samples = 9, .arguments = argv + 1 };
	bool in_kernel = false, json = false;
	int option;

	while ((option = cli_option(&bench_command, argc, argv, "a:", options)) != -1) {
		if (option == 'a')
			words_add(&specs, "%s", optarg);
		else if (option == 'i')
			in_kernel = cli_choice("--in", optarg, CHOICES("host", "kernel"));
		else if (option == 'o')
			run.only = optarg;
		else if (option == 's')
			run.samples = cli_size("--samples", optarg, 1, 1000);
		else
			json = true;
	}
	if (!in_kernel)
		restart_with_static_tls(argv);
	run.specs = words_of(&specs);
	run.trace_count = argc - optind;
	return run_with_traces(&run, argv + optind, in_kernel, json);
}

const struct command bench_command = {
	.name = "bench",
	.summary = "time the allocators beside their peers",
	.usage =
		"bench [TRACE]... [--in host|kernel] [-a SPEC]... [--only PATTERN] [--json]\n"
		"\n"
		"  --in kernel     boot the lean guest twice, to count instructions and to time\n"
		"  -a SPEC         time this allocator of ours, in place of the usual ones\n"
		"  --only PATTERN  run the workloads that match, such as 'pairs-*' or '*.gz'\n"
		"  --samples N     how many times each allocator takes a turn (9)\n"
		"  --json          print the rows as JSON\n"
		"\n"
		"Workloads: pairs-HELD, mixed, remote, one-cpu, two-cpus and each TRACE; on the host\n"
		"binary-trees; in the kernel order0-HELD to order9-HELD, and ioctl-256.\n",
	.run = bench,
};
