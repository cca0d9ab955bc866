// SPDX-License-Identifier: GPL-2.0
/* alloclab quiz: prints a paper exercise, and its worked answers. */
#include "cli/cli.h"
#include "course/lab/lab.h"
#include "course/quiz/quiz.h"
#include "util/word_list.h"

static const struct topic *find_topic(const char *name)
{
	words_t names __free(words) = { 0 };

	for (const struct topic *topic = quiz_topics; topic->name; topic++)
		words_add(&names, "%s", topic->name);
	return &quiz_topics[cli_choice("TOPIC", name, words_of(&names))];
}

/* An id cut from a roster may bring a space or a carriage return with it. */
static const char *trim_seed(char *seed)
{
	size_t length = strlen(seed += strspn(seed, " \t"));

	while (length && isspace((u8)seed[length - 1]))
		seed[--length] = '\0';
	if (!length)
		exit(cli_error("--seed is empty; give any text, such as a student's id"));
	return seed;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "seed", required_argument, NULL, 's' },
						 { "key", required_argument, NULL, 'k' },
						 { "answers", no_argument, NULL, 'a' },
						 { NULL } };
	const char *seed = "1", *key_file = NULL;
	char why[ALLOCLAB_MESSAGE_MAX];
	bool answers = false;
	u64 key;

	for (int option; (option = cli_option(&quiz_command, argc, argv, "", options)) != -1;) {
		if (option == 's')
			seed = trim_seed(optarg);
		else if (option == 'k')
			key_file = optarg;
		else
			answers = true;
	}
	if (optind != argc - 1)
		return cli_error("quiz takes one TOPIC\nusage: alloclab %s", quiz_command.usage);
	if (lab_key(key_file, &key, why) ||
	    quiz_print(find_topic(argv[optind]), seed, key, answers, stdout, why))
		return cli_error("%s", why);
	return EXIT_DONE;
}

const struct command quiz_command = {
	.name = "quiz",
	.summary = "print a paper exercise, or its worked answers",
	.usage =
		"quiz TOPIC [--seed S] [--answers] [--key FILE]\n\n"
		"TOPIC is fits, bitmap, buddy, slab, refcount, tracing, cache or arrays.\n\n"
		"  --seed S    any text, such as a student's id; each gives its own exercise (1)\n"
		"  --answers   print the worked solution too\n"
		"  --key FILE  a course secret, without which nobody can print the same exercise\n",
	.run = run,
};
