// SPDX-License-Identifier: GPL-2.0
/* Starting a process: what its parent learns of how it started, and of how it ended. */
#include "util/child.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define ARGV(...) ((const char *[]){ __VA_ARGS__, NULL })

static int refuse(void *unused)
{
	return -EDOM;
}

static void a_failed_start_gives_its_cause_and_leaves_no_process(void **state)
{
	struct child refused = { .close_others = true, .prepare = refuse, .argv = ARGV("true") };

	assert_int_equal(child_start(&(struct child){ .argv = ARGV("/nowhere") }), -ENOENT);
	assert_int_equal(child_start(&(struct child){ .argv = ARGV("/dev/null") }), -EACCES);
	assert_int_equal(child_start(&refused), -EDOM);
	assert_int_equal(wait(NULL), -1);
}

static void a_status_is_kept_even_if_we_inherited_sigchld_as_ignored(void **state)
{
	words_t lines = { 0 };

	signal(SIGCHLD, SIG_IGN);
	assert_int_equal(child_read_lines(ARGV("sh", "-c", "cat && exit 3"), &lines), 3);
	assert_int_equal(child_read_lines(ARGV("sh", "-c", "echo a; kill $$"), &lines),
			 128 + SIGTERM);
	assert_int_equal(lines.count, 1);
	assert_string_equal(lines.items[0], "a");
	words_free(&lines);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_failed_start_gives_its_cause_and_leaves_no_process),
		cmocka_unit_test(a_status_is_kept_even_if_we_inherited_sigchld_as_ignored),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
