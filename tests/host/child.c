// SPDX-License-Identifier: GPL-2.0
/* Starting a process: what its parent learns of how it started, and of how it ended. */
#include "util/child.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/test.h"
#include "base/settings.h"

static int refuse(void *unused)
{
	return -EDOM;
}

TEST(a_failed_start_gives_its_cause_and_leaves_no_process)
{
	struct child refused = { .close_others = true, .prepare = refuse, .argv = CHOICES("true") };

	assert_int_equal(child_start(&(struct child){ .argv = CHOICES("/nowhere") }), -ENOENT);
	assert_int_equal(child_start(&(struct child){ .argv = CHOICES("/dev/null") }), -EACCES);
	assert_int_equal(child_start(&refused), -EDOM);
	assert_int_equal(wait(NULL), -1);
}

TEST(a_status_is_kept_even_if_we_inherited_sigchld_as_ignored)
{
	words_t lines __free(words) = { 0 };

	signal(SIGCHLD, SIG_IGN);
	assert_int_equal(child_read_lines(CHOICES("sh", "-c", "cat && exit 3"), &lines), 3);
	assert_int_equal(child_read_lines(CHOICES("sh", "-c", "echo a; kill $$"), &lines),
			 128 + SIGTERM);
	assert_int_equal(lines.count, 1);
	assert_string_equal(lines.items[0], "a");
}
