// SPDX-License-Identifier: GPL-2.0
/* alloclab compare: the same inputs on several allocators, side by side. */
#include "cli/sizing.h"
#include "run/compare/rank.h"
#include "run/compare/table.h"
#include "run/compare/trial.h"
#include "run/compare/verdict.h"
#include "util/csv.h"

/* One of each idea. A pool is missing since it needs to be told its one size. */
static const char *const block_specs[] = {
	"bump",	 "freelist", "freelist:fit=best", "bitmap:chunk=64",
	"buddy", "slab",     "slab:classes=fine", "segfit",
	NULL
};
static const char *const object_specs[] = {
	"refcount",    "refcount:cycles=on", "marksweep", "copying", "compact",
	"incremental", "generational",	     "segfit",	  NULL
};

struct comparison {
	struct target target;
	VECTOR(u64) sizes;
	struct cache_config cache;
	bool has_cache;
	int output; /* 'j', 'c' or 0 */
	int status;
	json_t *rows;
	json_t *verdicts;
};

/* Reads `256K,384K` and `256K..4M`, which doubles. */
static void read_sweep(struct comparison *comparison, const char *list)
{
	char *copy __free(free) = xstrdup(list);

	for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
		char *dots = strstr(item, "..");
		u64 low, high;

		if (dots)
			*dots = '\0';
		low = cli_size("--sweep", item, ALLOCLAB_MIN_ARENA, ALLOCLAB_MAX_ARENA);
		high = dots ? cli_size("--sweep", dots + 2, low, ALLOCLAB_MAX_ARENA) : low;
		for (; low < high; low *= 2)
			*vector_push(&comparison->sizes) = low;
		*vector_push(&comparison->sizes) = high;
	}
}

static void read_options(struct comparison *comparison, int argc, char **argv)
{
	static const struct option options[] = { TARGET_OPTIONS,
						 { "sweep", required_argument, NULL, 's' },
						 { "cache", optional_argument, NULL, 'm' },
						 { "json", no_argument, NULL, 'j' },
						 { "csv", no_argument, NULL, 'c' },
						 { NULL } };
	char why[ALLOCLAB_MESSAGE_MAX];
	int option;

	while ((option = cli_option(&compare_command, argc, argv, TARGET_LETTERS, options)) != -1) {
		if (target_option(&comparison->target, option))
			continue;
		if (option == 's') {
			read_sweep(comparison, optarg);
		} else if (option == 'm') {
			comparison->has_cache = true;
			if (cache_config_parse(&comparison->cache, optarg ?: "", why))
				exit(cli_error("--cache: %s", why));
		} else if (comparison->output && comparison->output != option) {
			exit(cli_error("give --json or --csv, not both"));
		} else {
			comparison->output = option;
		}
	}
	if (optind == argc)
		exit(cli_error("compare needs an INPUT: a script, a trace, - or gen:NAME"));
	if (comparison->sizes.count && comparison->target.size)
		exit(cli_error("give --size or --sweep, not both"));
	comparison->target.size_given |= comparison->sizes.count > 0;
	/* A guest must have room for the largest. */
	for (size_t i = 0; i < comparison->sizes.count; i++)
		comparison->target.size = max(comparison->target.size, comparison->sizes.items[i]);
}

static const char *spec_at(const struct target *target, const struct input *input, size_t index)
{
	if (target->specs.count)
		return index < target->specs.count ? target->specs.items[index] : NULL;
	return (input->objects ? object_specs : block_specs)[index];
}

static int run_trial(struct comparison *comparison, struct input *input, const char *spec, u64 size,
		     struct trial *trial)
{
	u32 events = comparison->has_cache && input->objects ? LOCALITY_EVENTS : 0;
	char why[ALLOCLAB_MESSAGE_MAX];
	struct alloclab *lab;
	int error;

	if (target_open_spec(&comparison->target, spec, size, events, &lab, why))
		return cli_error("%s", why);
	error = trial_run(trial, input, lab, comparison->has_cache ? &comparison->cache : NULL,
			  why);
	alloclab_close(lab);
	if (error || sizing_review(&comparison->target, input, spec, &trial->figures, why))
		return cli_input_error(why);
	return figures_show_fault(&trial->figures) ? EXIT_FAULT : EXIT_DONE;
}

/* If the size is ours to choose and a row needs more, all of them start again with that. */
static void fill_rows(struct comparison *comparison, struct input *input, u64 size, json_t *rows)
{
	const char *spec;

	while (comparison->status != EXIT_USAGE &&
	       (spec = spec_at(&comparison->target, input, json_array_size(rows)))) {
		struct trial trial = { 0 };

		comparison->status =
			run_trial(comparison, input, spec, size, &trial) ?: comparison->status;
		if (trial.figures.size_needed && sizing_is_automatic(&comparison->target, input)) {
			size = trial.figures.size_needed;
			json_array_clear(rows);
		} else if (comparison->status != EXIT_USAGE) {
			json_array_append_new(rows, trial_row(&trial, input));
		}
	}
}

static void compare_at(struct comparison *comparison, struct input *input, u64 size)
{
	json_auto_t *rows = must(json_array());

	fill_rows(comparison, input, size, rows);
	if (comparison->status == EXIT_USAGE)
		return;
	rank_mark_best(rows);
	if (!comparison->output) {
		fputs(json_array_size(comparison->rows) ? "\n" : "", stdout);
		comparison_print(rows, stdout);
		putchar('\n');
		verdict_print(rows, stdout);
		fflush(stdout);
	}
	json_array_extend(comparison->rows, rows);
	json_array_append_new(comparison->verdicts, verdict_json(rows));
}

static void compare_all(struct comparison *comparison, char **names, int count)
{
	struct input *inputs __free(free) = xcalloc(count, sizeof(*inputs));
	char why[ALLOCLAB_MESSAGE_MAX];

	/* All are opened first, so that a misspelt last one does not cost the time of the rest. */
	for (int i = 0; i < count && !comparison->status; i++) {
		inputs[i].name = names[i];
		if (input_peek(&inputs[i], why))
			comparison->status = cli_input_error(why);
	}
	for (int i = 0; i < count; i++) {
		for (size_t size = 0; size < comparison->sizes.count; size++)
			compare_at(comparison, &inputs[i], comparison->sizes.items[size]);
		input_close(&inputs[i]);
	}
}

static int compare_main(int argc, char **argv)
{
	struct comparison comparison = { .cache = CACHE_PRESET };

	read_options(&comparison, argc, argv);
	sizing_settle(&comparison.target, block_specs, argv, NULL);
	if (!comparison.sizes.count)
		*vector_push(&comparison.sizes) = comparison.target.size;
	comparison.rows = must(json_array());
	comparison.verdicts = must(json_array());
	compare_all(&comparison, argv + optind, argc - optind);

	if (comparison.status != EXIT_USAGE && comparison.output == 'j')
		cli_print_json(json_pack("{sO sO}", "rows", comparison.rows, "verdicts",
					 comparison.verdicts));
	if (comparison.status != EXIT_USAGE && comparison.output == 'c')
		csv_print(comparison.rows, stdout);
	json_decref(comparison.rows);
	json_decref(comparison.verdicts);
	free(comparison.sizes.items);
	target_destroy(&comparison.target);
	return comparison.status;
}

const struct command compare_command = {
	.name = "compare",
	.summary = "run the same work on several allocators, side by side",
	.usage =
		"compare INPUT... [-a SPEC]... [--size N|--sweep SIZES] [--cache] [--json|--csv]\n"
		"\n"
		"Each INPUT is as for `alloclab run`. A manual allocator that is given objects frees\n"
		"each one as it becomes unreachable.\n"
		"\n"
		"  -a SPEC           an allocator to compare; by default, one of each kind\n"
		"  --size N          each arena's size: " SIZING_USAGE
		"  --sweep SIZES     several sizes: 256K,384K,1M, or 256K..4M by doubling\n" TARGET_IN_USAGE
		"  --cache[=CACHE]   count a CPU cache's misses too, such as --cache=size=8K,ways=2\n"
		"  --json, --csv     print every figure, for a program or a spreadsheet\n",
	.run = compare_main,
};
