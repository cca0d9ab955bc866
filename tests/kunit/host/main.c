// SPDX-License-Identifier: GPL-2.0
/* Runs the KUnit suites through cmocka. `kunit [GLOB]` picks cases by `suite.case parameter`. */
#include <fnmatch.h>
#include <kunit/test.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define MAX_RUNS 4096

struct action {
	kunit_action_t *run;
	void *context;
	struct action *next;
};

/* One case with one parameter. */
struct run {
	struct kunit test;
	const struct kunit_case *test_case;
	struct action *actions; /* the latest first */
	char *name;
	bool failed;
};

static struct run runs[MAX_RUNS];
static size_t run_count;

static struct run *run_of(struct kunit *test)
{
	return container_of(test, struct run, test);
}

static void add_run(struct kunit_suite *suite, struct kunit_case *test_case, const void *parameter,
		    const char *description)
{
	struct run *run = &runs[run_count++];

	if (run_count == MAX_RUNS || asprintf(&run->name, "%s.%s%s%s", suite->name, test_case->name,
					      *description ? " " : "", description) < 0)
		abort();
	run->test = (struct kunit){ .name = test_case->name, .param_value = parameter };
	run->test_case = test_case;
}

void kunit_register(struct kunit_suite *suite)
{
	for (struct kunit_case *each = suite->test_cases; each->run_case; each++) {
		char description[KUNIT_PARAM_DESC_SIZE] = "";
		const void *parameter = NULL;

		if (!each->generate_params)
			add_run(suite, each, NULL, "");
		else
			while ((parameter = each->generate_params(parameter, description)))
				add_run(suite, each, parameter, description);
	}
}

int kunit_add_action_or_reset(struct kunit *test, kunit_action_t *action, void *context)
{
	struct action *added = malloc(sizeof(*added));

	if (!added)
		abort();
	*added = (struct action){ action, context, run_of(test)->actions };
	run_of(test)->actions = added;
	return 0;
}

void kunit_release_action(struct kunit *test, kunit_action_t *action, void *context)
{
	for (struct action **link = &run_of(test)->actions; *link; link = &(*link)->next) {
		struct action *found = *link;

		if (found->run == action && found->context == context) {
			*link = found->next;
			free(found);
			action(context);
			return;
		}
	}
}

void *kunit_kzalloc(struct kunit *test, size_t size, int flags)
{
	void *memory = calloc(1, size);

	kunit_add_action_or_reset(test, free, memory);
	return memory;
}

void kunit_failure(struct kunit *test, const char *file, int line, const char *what,
		   const char *format, ...)
{
	va_list arguments;

	run_of(test)->failed = true;
	printf("# %s:%d: expected %s\n# ", file, line, what);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}

void kunit_abort(void)
{
	fail();
	abort();
}

static void run_case(void **state)
{
	struct run *run = *state;

	run->test_case->run_case(&run->test);
	assert_false(run->failed);
}

static int end_case(void **state)
{
	struct run *run = *state;

	while (run->actions)
		kunit_release_action(&run->test, run->actions->run, run->actions->context);
	return 0;
}

int main(int argc, char **argv)
{
	static struct CMUnitTest tests[MAX_RUNS];
	size_t count = 0;

	for (struct run *run = runs; run < runs + run_count; run++)
		if (argc < 2 || !fnmatch(argv[1], run->name, 0))
			tests[count++] = (struct CMUnitTest){ .name = run->name,
							      .test_func = run_case,
							      .teardown_func = end_case,
							      .initial_state = run };
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return !count || _cmocka_run_group_tests("core", tests, count, NULL, NULL);
}
