// SPDX-License-Identifier: GPL-2.0
/* alloclab run: replays one input on one arena. */
#include "cli/sizing.h"
#include "base/settings.h"
#include "run/transcript.h"
#include "view/text/view.h"

/* Past these, more of the same would only bury the start. */
#define MOST_REPORTS  100
#define MOST_PICTURES 1000

struct run {
	bool steps;
	bool json;
	struct target target;
	struct input input;
	struct alloclab *lab;
	struct source *source;
	struct replay *replay;
	struct view *view;
	struct transcript transcript;
	u64 reports;
	u64 pictures;
};

static void narrate(struct run *run, const struct outcome *outcome)
{
	char line[STEP_TEXT_MAX];
	struct text text = text_in(line, sizeof(line));

	source_format(run->source, outcome->step, &text);
	printf("%u: %s", outcome->step->line, line);
	if (outcome->requested)
		printf(": %s", view_explain(run->view, &outcome->request, &outcome->result));
	putchar('\n');
	if (!outcome->requested || ++run->pictures > MOST_PICTURES)
		return;
	view_draw(run->view, VIEW_MAP | VIEW_STRUCTURE);
	putchar('\n');
	if (run->pictures == MOST_PICTURES)
		puts("(That was the last picture; the steps go on without them.)");
}

static void report(struct run *run, const struct outcome *outcome)
{
	if (outcome->result.status <= ALLOCLAB_NO_MEMORY && !outcome->fault_count &&
	    outcome->leaked == ALLOCLAB_NONE)
		return;
	fflush(stdout);
	if (run->reports < MOST_REPORTS)
		outcome_report(run->source, outcome, stderr);
	else if (run->reports == MOST_REPORTS)
		fprintf(stderr, "%s:%u: from here on, faults and leaks are only counted\n",
			source_info(run->source)->name, outcome->step->line);
	run->reports++;
}

static int watch(const struct outcome *outcome, void *arg)
{
	struct run *run = arg;

	if (run->steps && run->json)
		transcript_add(&run->transcript, outcome);
	else if (run->steps)
		narrate(run, outcome);
	if (outcome->step->op == STEP_SHOW && run->view) {
		view_skip(run->view);
		view_draw(run->view, VIEW_ALL);
		putchar('\n');
	}
	report(run, outcome);
	return 0;
}

static int print_results(struct run *run, const struct figures *figures, char *why)
{
	const char *input = source_info(run->source)->name;
	json_auto_t *leaks = NULL;
	json_auto_t *summary = NULL;

	if (figures->arena.guarded)
		leaks = leaks_json(run->lab, run->source, run->replay);
	if (!run->json) {
		figures_print(figures, input, stdout);
		leaks_print(leaks, stdout);
		return 0;
	}
	summary = figures_json(figures, input);
	if (leaks)
		json_object_set(summary, "leaks", leaks);
	if (run->steps)
		return transcript_end(&run->transcript, summary, run->lab, why);
	cli_print_json(json_incref(summary));
	return 0;
}

static int replay_input(struct run *run, struct figures *figures, char *why)
{
	bool narrated = run->steps && !run->json;
	struct replay_options options = {
		.watch = watch,
		.arg = run,
		.single = narrated,
		.notable = !run->steps,
		.ahead = true,
		.progress = narrated ? NULL : source_info(run->source)->name,
	};
	struct alloclab_stats before = { 0 };
	int error;

	if (run->steps && run->json)
		run->transcript = transcript_start(stdout);
	run->replay = replay_new(run->lab, run->source, &options);
	if (!run->json)
		run->view = view_open_replay(run->lab, stdout, run->source, run->replay);
	alloclab_stats(run->lab, &before);
	error = replay_run(run->replay, why);
	/* What the final check reports comes after the steps. */
	fflush(stdout);
	return error ?: figures_gather(figures, run->lab, run->source, run->replay, &before, why);
}

static void close_run(struct run *run)
{
	if (run->view)
		view_close(run->view);
	replay_free(run->replay);
	source_close(run->source);
	alloclab_close(run->lab);
	*run = (struct run){ run->steps, run->json, run->target, run->input };
}

/* Returns an exit status, having printed the cause of an error. */
static int run_once(struct run *run, struct figures *figures)
{
	const struct target *target = &run->target;
	char why[ALLOCLAB_MESSAGE_MAX];
	const struct alloclab_info *arena;
	int error;

	if (target_open(target, 0, run->steps && !run->json ? VIEW_EVENTS : 0, &run->lab, why))
		return cli_error("%s", why);
	arena = alloclab_info(run->lab);
	error = input_open_for(&run->input, arena->collected, arena->guarded ? SOURCE_CALLERS : 0,
			       &run->source, why);
	error = error ?: replay_input(run, figures, why);
	if (!error && !target->arena)
		error = sizing_review(target, &run->input, target->specs.items[0], figures, why);
	return error ? cli_input_error(why) : EXIT_DONE;
}

/*
 * Most traces fit in the usual arena, so they are run first and sized only if that fails. Steps
 * are printed as they run, so for those the size must be known beforehand.
 */
static int run_input(struct run *run)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct figures figures = { 0 };
	int status;

	if (run->steps && sizing_fit(&run->target, &run->input, why))
		return cli_input_error(why);
	status = run_once(run, &figures);
	if (!status && figures.size_needed && sizing_is_automatic(&run->target, &run->input)) {
		close_run(run);
		run->target.size = figures.size_needed;
		status = run_once(run, &figures);
	}
	if (!status && print_results(run, &figures, why))
		status = cli_input_error(why);
	close_run(run);
	return status ?: figures_show_fault(&figures) ? EXIT_FAULT : EXIT_DONE;
}

static int run_main(int argc, char **argv)
{
	static const struct option options[] = { TARGET_OPTIONS,
						 TARGET_ARENA_OPTION,
						 { "steps", no_argument, NULL, 's' },
						 { "json", no_argument, NULL, 'j' },
						 { NULL } };
	struct run run = { 0 };
	int option, status;

	while ((option = cli_option(&run_command, argc, argv, TARGET_LETTERS, options)) != -1) {
		target_option(&run.target, option);
		run.steps |= option == 's';
		run.json |= option == 'j';
	}
	if (optind == argc)
		exit(cli_error("run needs an INPUT: a script, a trace, - or gen:NAME"));
	if (optind + 1 < argc || run.target.specs.count > 1)
		exit(cli_error("run takes one INPUT and one -a; `alloclab compare` takes several"));
	sizing_settle(&run.target, CHOICES("slab"), argv, NULL);
	run.input = (struct input){ argv[optind], target_has_size(&run.target) };
	status = run_input(&run);
	input_close(&run.input);
	target_destroy(&run.target);
	return status;
}

const struct command run_command = {
	.name = "run",
	.summary = "replay a script or a trace",
	.usage =
		"run INPUT [-a SPEC] [--size N] [--steps] [--json]\n"
		"\n"
		"INPUT is a script, an mtrace log, kmem events or a .rep file, compressed or not;\n"
		"- for standard input; or a generator such as gen:random:seed=3.\n"
		"\n"
		"  -a SPEC           the allocator, slab by default; see `alloclab list`\n"
		"  --size N          the arena's size: " SIZING_USAGE TARGET_IN_USAGE
			TARGET_ARENA_USAGE
		"  --steps           explain each request, and draw the heap after it\n"
		"  --json            print one JSON object\n",
	.run = run_main,
};
