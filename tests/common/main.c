// SPDX-License-Identifier: GPL-2.0
/* Runs the tests that were linked in, and prints TAP. PATTERN picks some; -PATTERN, the others. */
#include "test.h"

static VECTOR(struct CMUnitTest) tests;
char why[ALLOCLAB_MESSAGE_MAX];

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
