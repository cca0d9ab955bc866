// SPDX-License-Identifier: GPL-2.0
/* alloclab cache: simulates CPU caches on a trace or a pattern. */
#include "run/cache/input.h"
#include "run/cache/pattern.h"
#include "run/cache/print.h"
#include "cli/cli.h"
#include "base/settings.h"

struct arguments {
	struct cache_config first;
	VECTOR(const char *) lower; /* each --level */
	bool steps;
	bool curve;
	bool json;
};

/* The first few are named as cache_config_set() names them, and numbered by their place. */
static const struct option options[] = {
	{ "size", required_argument, NULL, 0 },
	{ "line", required_argument, NULL, 1 },
	{ "ways", required_argument, NULL, 2 },
	{ "policy", required_argument, NULL, 3 },
	{ "seed", required_argument, NULL, 4 },
	{ "time", required_argument, NULL, 5 },
	{ "prefetch", no_argument, NULL, 'p' },
	{ "level", required_argument, NULL, 'l' },
	{ "memory-time", required_argument, NULL, 'm' },
	{ "rules", required_argument, NULL, 'r' },
	{ "curve", no_argument, NULL, 'c' },
	{ "steps", no_argument, NULL, 's' },
	{ "json", no_argument, NULL, 'j' },
	{ 0 },
};

static void read_arguments(struct arguments *arguments, struct hierarchy *hierarchy, int argc,
			   char **argv)
{
	char why[ALLOCLAB_MESSAGE_MAX];

	for (int option; (option = cli_option(&cache_command, argc, argv, "", options)) != -1;) {
		if (option == 'p')
			arguments->first.prefetch = true;
		else if (option == 'l')
			*vector_push(&arguments->lower) = optarg;
		else if (option == 'm')
			hierarchy->memory_time = cli_size("--memory-time", optarg, 0, U32_MAX);
		else if (option == 'r')
			hierarchy->rules =
				cli_choice("--rules", optarg, CHOICES("cachegrind", "cachelab"));
		else if (option == 'c')
			arguments->curve = true;
		else if (option == 's')
			arguments->steps = true;
		else if (option == 'j')
			arguments->json = true;
		else if (cache_config_set(&arguments->first, options[option].name, optarg, why))
			exit(cli_error("--%s", why));
	}
	if (optind != argc - 1)
		exit(cli_error("cache takes one INPUT; see `alloclab cache --help`"));
}

/* Unless told otherwise, a level is like the one above, but larger, slower and with no prefetch. */
static int build(struct hierarchy *hierarchy, const struct arguments *arguments)
{
	struct cache_config config = arguments->first;
	char why[ALLOCLAB_MESSAGE_MAX];

	if (hierarchy_add_level(hierarchy, &config, why))
		return cli_error("%s", why);
	for (size_t i = 0; i < arguments->lower.count; i++) {
		config.size *= 8;
		config.time *= 3;
		config.prefetch = false;
		if (cache_config_parse(&config, arguments->lower.items[i], why) ||
		    hierarchy_add_level(hierarchy, &config, why))
			return cli_error("--level %s: %s", arguments->lower.items[i], why);
	}
	if (arguments->curve)
		hierarchy_add_curve(hierarchy);
	return EXIT_DONE;
}

static int simulate(struct hierarchy *hierarchy, const char *input)
{
	char why[ALLOCLAB_MESSAGE_MAX];
	struct pattern pattern;
	struct lines *lines;
	int error = 0;

	if (is_pattern(input)) {
		if (pattern_parse(&pattern, input, why))
			return cli_error("%s", why);
		pattern_run(&pattern, hierarchy);
	} else if (!(error = lines_open(input, &lines, why))) {
		error = accesses_read(lines, hierarchy, why);
		lines_close(lines);
	}
	if (!error && !hierarchy_finish(hierarchy, why))
		return EXIT_DONE;
	return cli_input_error(why);
}

static void print_json(const struct hierarchy *hierarchy, const outcome_string *outcome)
{
	json_t *totals = cache_totals_json(hierarchy);

	if (outcome)
		json_object_set_new(totals, "outcome",
				    json_stringn(outcome->items ?: "", outcome->count));
	cli_print_json(totals);
}

static int run(int argc, char **argv)
{
	struct arguments arguments = { .first = CACHE_PRESET };
	struct hierarchy hierarchy = { .memory_time = MEMORY_TIME_PRESET };
	struct step_table table = { .out = stdout };
	outcome_string outcome = { 0 };
	int status;

	read_arguments(&arguments, &hierarchy, argc, argv);
	status = build(&hierarchy, &arguments);
	if (arguments.steps) {
		hierarchy.levels[0].observe =
			arguments.json ? cache_note_outcome : cache_print_step;
		hierarchy.levels[0].arg = arguments.json ? (void *)&outcome : &table;
	}
	status = status ?: simulate(&hierarchy, argv[optind]);
	if (!status && arguments.json) {
		print_json(&hierarchy, arguments.steps ? &outcome : NULL);
	} else if (!status) {
		fputs(table.accesses ? "\n" : "", stdout);
		cache_print_totals(&hierarchy, stdout);
	}
	hierarchy_destroy(&hierarchy);
	free(arguments.lower.items);
	free(outcome.items);
	return status;
}

const struct command cache_command = {
	.name = "cache",
	.summary = "simulate a CPU cache on a trace of memory accesses",
	.usage =
		"cache INPUT [OPTION]...\n\n"
		"INPUT is a Valgrind Lackey trace, a list of addresses, - for standard input, or a\n"
		"pattern, shown here with its defaults first:\n"
		"  matrix:walk=rows|columns,layout=rows|columns,rows=256,columns=256,element=8,pad=0,passes=1\n"
		"  records:layout=aos|soa,count=16K,fields=8,used=1,element=8,passes=1\n\n"
		"  --size N          bytes in the cache (32K)\n"
		"  --line N          bytes in a line (64)\n"
		"  --ways N|full     lines in a set (8)\n"
		"  --policy P        lru, fifo, mru, random or opt (lru)\n"
		"  --seed N          for the random policy (0)\n"
		"  --prefetch        on a miss, load the next line too\n"
		"  --time N          cycles for a lookup (4)\n"
		"  --level SETTINGS  one more level below, such as size=256K,ways=4,time=12\n"
		"  --memory-time N   cycles for memory (200)\n"
		"  --rules R         count as cachegrind does, or as the CS:APP cachelab (cachegrind)\n"
		"  --curve           the first level's misses at other sizes too\n"
		"  --steps           each access to the first level\n"
		"  --json            print one JSON object\n",
	.run = run,
};
