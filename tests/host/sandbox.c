// SPDX-License-Identifier: GPL-2.0
/* What a sandboxed process can and cannot do, tried on files of the test's own. */
#include "plugin/sandbox.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/test.h"
#include "core/spec.h"
#include "plugin/confine.h"
#include "plugin/student.h"

/* Frees `command`. */
static int run_sandboxed(char *command, bool confined)
{
	struct sandbox sandbox;
	char *output __free(free) = NULL;
	int error;

	assert_ok(sandbox_open(&sandbox, confined, why));
	error = sandbox_tool(&sandbox, CHOICES("sh", "-c", command), &output, why);
	sandbox_close(&sandbox);
	free(command);
	return error;
}

TEST(a_tool_has_its_own_folder_and_no_other)
{
	char outside[] = "/tmp/alloclab-test-XXXXXX";
	int file = mkstemp(outside);

	assert_ok(fchmod(file, 0666));
	assert_ok(run_sandboxed(xstrdup("echo >own && cat own"), true));
	for (int confined = 0; confined < 2; confined++) {
		int expected = confined ? -ENOEXEC : 0;

		assert_int_equal(run_sandboxed(xasprintf("cat %s", outside), confined), expected);
		assert_int_equal(run_sandboxed(xasprintf("echo >%s", outside), confined), expected);
	}
	close(file);
	unlink(outside);
}

TEST(a_tool_is_not_root_and_has_limits)
{
	setenv("COURSE_SECRET", "1", 1);
	assert_ok(run_sandboxed(xstrdup("[ $(id -u) != 0 ] && [ -z \"$COURSE_SECRET\" ] &&"
					" [ $(ulimit -v) -le 524288 ] && [ $(ulimit -t) -le 20 ]"),
				true));
	assert_ok(run_sandboxed(xstrdup("yes | head -c 1000000 >big"), true));
	assert_int_equal(run_sandboxed(xstrdup("yes | head -c 40000000 >big"), true), -ENOEXEC);
}

TEST(a_tool_inherits_no_descriptor_however_high)
{
	struct rlimit files;
	int high;

	assert_ok(getrlimit(RLIMIT_NOFILE, &files));
	files.rlim_cur = min_t(u64, files.rlim_max, 4096);
	assert_ok(setrlimit(RLIMIT_NOFILE, &files));
	high = fcntl(STDERR_FILENO, F_DUPFD, files.rlim_cur - 1);
	assert_true(high > 0);
	assert_ok(run_sandboxed(xasprintf("[ -L /dev/fd/2 ] && [ ! -L /dev/fd/%d ]", high), false));
	close(high);
}

TEST(no_confined_process_gets_a_socket)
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

TEST(only_headers_may_be_included)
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
