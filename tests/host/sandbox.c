// SPDX-License-Identifier: GPL-2.0
/* What a sandboxed process can and cannot do, tried on files of the test's own. */
#include "plugin/sandbox.h"

#include <fcntl.h>
#include <setjmp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "core/spec.h"
#include "plugin/confine.h"
#include "plugin/student.h"
#include "util/memory.h"

static char why[ALLOCLAB_MESSAGE_MAX];

/* Frees `command`. */
static int run_sandboxed(char *command, bool confined)
{
	struct sandbox sandbox;
	char *output;
	int error;

	assert_int_equal(sandbox_open(&sandbox, confined, why), 0);
	error = sandbox_tool(&sandbox, CHOICES("sh", "-c", command), &output, why);
	sandbox_close(&sandbox);
	free(output);
	free(command);
	return error;
}

static void a_tool_has_its_own_folder_and_no_other(void **state)
{
	char outside[] = "/tmp/alloclab-test-XXXXXX";
	int file = mkstemp(outside);

	assert_int_equal(fchmod(file, 0666), 0);
	assert_int_equal(run_sandboxed(xstrdup("echo >own && cat own"), true), 0);
	for (int confined = 0; confined < 2; confined++) {
		int expected = confined ? -ENOEXEC : 0;

		assert_int_equal(run_sandboxed(xasprintf("cat %s", outside), confined), expected);
		assert_int_equal(run_sandboxed(xasprintf("echo >%s", outside), confined), expected);
	}
	close(file);
	unlink(outside);
}

static void a_tool_is_not_root_and_has_limits(void **state)
{
	setenv("COURSE_SECRET", "1", 1);
	assert_int_equal(
		run_sandboxed(xstrdup("[ $(id -u) != 0 ] && [ -z \"$COURSE_SECRET\" ] &&"
				      " [ $(ulimit -v) -le 524288 ] && [ $(ulimit -t) -le 20 ]"),
			      true),
		0);
	assert_int_equal(run_sandboxed(xstrdup("yes | head -c 1000000 >big"), true), 0);
	assert_int_equal(run_sandboxed(xstrdup("yes | head -c 40000000 >big"), true), -ENOEXEC);
}

static void a_tool_inherits_no_descriptor_however_high(void **state)
{
	struct rlimit files;
	int high;

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &files), 0);
	files.rlim_cur = min_t(u64, files.rlim_max, 4096);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &files), 0);
	high = fcntl(STDERR_FILENO, F_DUPFD, files.rlim_cur - 1);
	assert_true(high > 0);
	assert_int_equal(
		run_sandboxed(xasprintf("[ -L /dev/fd/2 ] && [ ! -L /dev/fd/%d ]", high), false),
		0);
	close(high);
}

static void no_confined_process_gets_a_socket(void **state)
{
	for (enum confinement kind = CONFINE_TOOL; kind <= CONFINE_PROGRAM; kind++) {
		pid_t child = fork();
		int status;

		if (!child)
			_exit(confine(kind, "/nowhere") || socket(AF_UNIX, SOCK_STREAM, 0) >= 0 ||
			      errno != EPERM);
		assert_int_equal(waitpid(child, &status, 0), child);
		assert_int_equal(status, 0);
	}
}

static bool may_include(const char *text, const char *header)
{
	return !student_check_includes(&(struct content){ (char *)text, strlen(text) }, "f.c",
				       header, why);
}

static void only_headers_may_be_included(void **state)
{
	static const char *const refused[] = {
		"#include \"a.c\"",	   "#include \"/a.h\"", "#include \"../a.h\"",
		"#inc\\\nlude \"a.c\"",	   "%:include \"a.c\"", "/*\n*/ # /**/ include <a.c>",
		"#define A 1\n#include A", "#line 3 \"a.c\"",	"# 3 \"a.c\"",
		"#import \"a.c\"",	   "#include",
	};

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_false(may_include(refused[i], NULL));
	assert_true(may_include(" #  include <linux/slab.h> // not #include \"a.c\"", NULL));
	assert_true(may_include("#include\"a.h\"\n#define line 1", "a.h"));
	assert_false(may_include("#include <stdio.h>", "a.h"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_tool_has_its_own_folder_and_no_other),
		cmocka_unit_test(a_tool_is_not_root_and_has_limits),
		cmocka_unit_test(a_tool_inherits_no_descriptor_however_high),
		cmocka_unit_test(no_confined_process_gets_a_socket),
		cmocka_unit_test(only_headers_may_be_included),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
