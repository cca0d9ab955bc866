// SPDX-License-Identifier: GPL-2.0
/* Runs the tests that were linked in, and prints TAP. PATTERN picks some; -PATTERN, the others. */
#include <stdio.h>

#include "guest.h"

static VECTOR(struct CMUnitTest) tests;

void give_up(const char *file, int line, const char *condition)
{
	printf("not ok 0 - %s:%d: %s (errno %d)\n", file, line, condition, errno);
	_exit(1);
}

static int set_up(void **state)
{
	if (access(ALLOCLAB_DEVICE, F_OK))
		reload("");
	return 0;
}

static int tear_down(void **state)
{
	run_anywhere();
	return close_range(STDERR_FILENO + 1, ~0U, 0);
}

void add_test(const char *name, CMUnitTestFunction function)
{
	*vector_push(&tests) = (struct CMUnitTest){ name, function, set_up, tear_down };
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	cmocka_set_message_output(CM_OUTPUT_TAP);
	if (argc > 1 && argv[1][0] == '-')
		cmocka_set_skip_filter(argv[1] + 1);
	else if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return _cmocka_run_group_tests(program_invocation_short_name, tests.items, tests.count,
				       NULL, NULL) != 0;
}
