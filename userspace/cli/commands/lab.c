// SPDX-License-Identifier: GPL-2.0
/* alloclab lab: the course's labs, for students and instructors. */
#include "course/check/check.h"

#include "cli/cli.h"
#include "base/settings.h"
#include "plugin/plugin.h"
#include "util/table.h"

struct request {
	char **operands;
	int count;
	const char *lab; /* --lab */
	const char *key;
	bool json;
	struct lab_options options;
};

static int list_tests(const char *name, char *why)
{
	struct lab lab __free(loaded_lab) = { 0 };
	struct table table = { 0 };

	if (lab_load(&lab, name, why))
		return -EINVAL;
	printf("%s: %s\nin %s\n", lab.name, lab.title, lab.folder);
	for (size_t i = 0; i < lab.tests.count; i++) {
		const struct test *test = &lab.tests.items[i];

		table_row(&table);
		table_cell(&table, -26, "  %s", test->name);
		table_cell(&table, 3, "%g", test->points);
		table_cell(&table, -1, "%s", test->hidden ? " hidden" : "");
	}
	table_print(&table, stdout);
	return 0;
}

static int list(struct request *request, char *why)
{
	struct table table = { 0 };
	words_t names __free(words) = { 0 };
	int error = 0;

	if (request->count)
		return list_tests(request->operands[0], why);
	if (lab_names(&names, why))
		return -EIO;
	for (size_t i = 0; i < names.count; i++) {
		struct lab lab __free(loaded_lab) = { 0 };

		error = lab_load(&lab, names.items[i], why);
		if (error)
			break;
		table_row(&table);
		table_cell(&table, -2, "%zu", i + 1);
		table_cell(&table, -11, "%s", lab.name);
		table_cell(&table, -6, "%s", lab.kernel ? "guest" : "host");
		table_cell(&table, -1, "%s", lab.title);
	}
	table_print(&table, stdout);
	return error;
}

static int start(struct request *request, char *why)
{
	struct lab lab __free(loaded_lab) = { 0 };
	int error = lab_load(&lab, request->operands[0], why);
	const char *folder = request->count > 1 ? request->operands[1] : lab.name;

	error = error ?: lab_start(&lab, folder, stdout, why);
	if (!error)
		printf("Read handout.md, and run `alloclab lab check` in that folder as you go.\n");
	return error;
}

static void print_indented(const char *text)
{
	for (; *text; text += strcspn(text, "\n") + !!strchr(text, '\n'))
		printf("      %.*s\n", (int)strcspn(text, "\n"), text);
}

/* Later failures usually follow from the first, so only that one is told in full. */
static void print_result(const struct lab_result *result)
{
	static bool told;
	bool failed = result->symptom && result->symptom != SYMPTOM_BELOW_TARGET;
	const char *word = result->symptom ? "part" : "ok";

	printf("%-5s %-24s %g/%g%s%s\n", failed ? "FAIL" : word, result->name, result->score,
	       result->points, failed ? "  " : "", failed ? result->symptom_name : "");
	if (!failed || !told)
		print_indented(result->output);
	told |= failed;
	fflush(stdout);
}

static void print_total(const struct lab_report *report)
{
	size_t failures = 0;

	for (size_t i = 0; i < report->results.count; i++)
		failures += !!report->results.items[i].symptom;
	for (size_t i = 0; i < report->figures.count; i++)
		printf("%s %.2f\n", report->figures.items[i].name, report->figures.items[i].value);
	if (failures > 1)
		puts("Start with the first failure. --only TEST tells of another in full.");
	printf("score %g/%g\n", report->score, report->points);
}

static void print_json(const struct lab *lab, const struct lab_report *report)
{
	json_t *tests = json_array(), *figures = json_object();

	for (size_t i = 0; i < report->results.count; i++) {
		const struct lab_result *result = &report->results.items[i];

		json_array_append_new(
			tests, json_pack("{s:s s:f s:f s:s s:s}", "name", result->name, "score",
					 result->score, "points", result->points, "symptom",
					 result->symptom_name, "output", result->output));
	}
	for (size_t i = 0; i < report->figures.count; i++)
		json_object_set_new(figures, report->figures.items[i].name,
				    json_real(report->figures.items[i].value));
	cli_print_json(json_pack("{s:s s:f s:f s:o s:o}", "lab", lab->name, "score", report->score,
				 "points", report->points, "tests", tests, "leaderboard", figures));
}

static int load(const struct request *request, const char *folder, struct lab *lab, char *why)
{
	if (!exists(folder))
		return explain(why, -ENOENT, "%s: no such folder", folder);
	return request->lab ? lab_load(lab, request->lab, why) : lab_load_started(lab, folder, why);
}

static int check(struct request *request, char *why)
{
	const char *folder = request->count ? request->operands[0] : ".";
	struct lab_options *options = &request->options;
	struct lab_report report = { 0 };
	struct lab lab __free(loaded_lab) = { 0 };
	int status = load(request, folder, &lab, why) ?: lab_key(request->key, &options->key, why);

	options->keep = true;
	options->progress = request->json ? NULL : print_result;
	status = status ?: lab_check(&lab, folder, options, &report, why);
	if (!status && request->json)
		print_json(&lab, &report);
	else if (!status)
		print_total(&report);
	for (size_t i = 0; i < report.results.count; i++)
		if (report.results.items[i].symptom)
			status = EXIT_FAULT;
	lab_report_free(&report);
	return status;
}

static int shell(struct request *request, char *why)
{
	struct lab lab __free(loaded_lab) = { 0 };
	int error = load(request, ".", &lab, why);

	return error ?: lab_shell(&lab, ".", (const char *const *)request->operands, why);
}

static int module(struct request *request, char *why)
{
	const char *path = request->operands[0], *built;
	struct content content __free(content) = { 0 };
	char *output __free(free) = NULL;
	int error;

	if (!plugin_is_named(path))
		return explain(why, -EINVAL, "%s is not a .c file", path);
	output = xasprintf("%.*s.ko", (int)strlen(path) - 2, path);
	error = plugin_module(path, &built, why) ?: read_whole(built, 64 << 20, &content, why);
	error = error ?: write_whole(output, content.bytes, content.size, why);
	if (!error)
		printf("wrote %s\n", output);
	return error;
}

static int export(struct request *request, char *why)
{
	int error =
		lab_export(request->operands[0], request->operands + 1, request->count - 1, why);

	if (!error)
		printf("wrote the student edition in %s\n", request->operands[0]);
	return error;
}

/* What `check --in kernel` runs in its guest. */
static int serve(struct request *request, char *why)
{
	return lab_serve(cli_size("serve", request->operands[0], 0, U32_MAX), why);
}

/* Each returns an exit status, or a negative errno with `why`. */
static const struct action {
	const char *name;
	int least, most; /* operands */
	int (*run)(struct request *request, char *why);
} actions[] = {
	{ "list", 0, 1, list },	     { "start", 1, 2, start },	 { "check", 0, 1, check },
	{ "shell", 0, 1000, shell }, { "module", 1, 1, module }, { "export", 1, 1000, export },
	{ "serve", 1, 1, serve },
};

static void read_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "lab", required_argument, NULL, 'l' },
		{ "only", required_argument, NULL, 'o' },
		{ "in", required_argument, NULL, 'i' },
		{ "key", required_argument, NULL, 'k' },
		{ "hidden", no_argument, NULL, 'H' },
		{ "json", no_argument, NULL, 'j' },
		{ NULL, 0, NULL, 0 },
	};

	for (int option; (option = cli_option(&lab_command, argc, argv, "", options)) != -1;) {
		if (option == 'l')
			request->lab = optarg;
		else if (option == 'o')
			request->options.only = optarg;
		else if (option == 'i')
			request->options.in_kernel =
				cli_choice("--in", optarg, CHOICES("host", "kernel"));
		else if (option == 'k')
			request->key = optarg;
		else if (option == 'H')
			request->options.hidden = true;
		else
			request->json = true;
	}
}

static int run(int argc, char **argv)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct request request = { 0 };

	read_options(&request, argc, argv);
	request.operands = argv + optind + 1;
	request.count = argc - optind - 1;
	for (size_t i = 0; optind < argc && i < ARRAY_SIZE(actions); i++) {
		const struct action *action = &actions[i];
		int status;

		if (strcmp(argv[optind], action->name))
			continue;
		if (request.count < action->least || request.count > action->most)
			return cli_error("lab %s: too %s arguments; see `alloclab lab --help`",
					 action->name,
					 request.count < action->least ? "few" : "many");
		status = action->run(&request, why);
		return status < 0 ? cli_error("%s", why) : status;
	}
	return cli_error("lab takes list, start, check, shell, module or export");
}

const struct command lab_command = {
	.name = "lab",
	.summary = "start and check the course's labs",
	.usage =
		"lab list|start|check|shell|module|export ...\n\n"
		"  list [NAME]           the labs, or one lab's tests\n"
		"  start NAME [DIR]      write its handout and skeletons; nothing is overwritten\n"
		"  check [DIR]           test the work in a folder; the status is 1 short of full marks\n"
		"  shell [-- COMMAND]    boot this folder's guest lab, with the work built\n"
		"  module FILE.c         build a plug-in as FILE.ko, for `alloclab vm --put`\n"
		"  export DIR [NAME]...  make a student edition, with any labs of your own\n\n"
		"A NAME is a shipped lab, or the path of a lab's folder. For check:\n"
		"  --only TEST       run just this test\n"
		"  --in host|kernel  where plug-ins run; the host by default\n"
		"  --lab NAME        the lab, if it was not started in that folder\n"
		"  --key FILE        mix a course's secret into the seeds, as `grade` does\n"
		"  --hidden          run the hidden tests too\n"
		"  --json            print one JSON object\n",
	.run = run,
};
