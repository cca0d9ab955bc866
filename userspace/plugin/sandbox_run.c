// SPDX-License-Identifier: GPL-2.0
/* Running what a student wrote, and the compilers that read it, where they can do no harm. */
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugin/confine.h"
#include "plugin/sandbox.h"
#include "util/child.h"
#include "util/memory.h"
#include "util/paths.h"
#include "guest/vm.h"

#define NOBODY	      65534
#define CPU_SECONDS   20
#define TOOL_MEMORY   (512ULL << 20)
#define TOOL_FILES    (32ULL << 20)
#define TOOL_OUTPUT   (1U << 20)
#define TOOL_LOG      "tool.log"
#define PROGRAM_LOG   (64ULL << 10)
#define PROGRAM_STACK (256ULL << 10)

/* ---- Starting an inmate ---- */

struct sentence {
	const struct sandbox *sandbox;
	enum confinement kind;
	const char *const *argv; /* for Kbuild, its arguments */
	int channel;		 /* or -1: no input, and the output goes to the log */
	const char *log;
	u64 memory;
	const char *kernel, *module, *cache; /* for Kbuild */
};

static void limit(int resource, u64 most)
{
	setrlimit(resource, &(struct rlimit){ most, most });
}

static int redirect(const struct sentence *sentence)
{
	int null = open("/dev/null", O_RDONLY);
	int log = sentence->log ? open(sentence->log, O_WRONLY | O_CREAT | O_TRUNC, 0644) : 2;

	if (null < 0 || log < 0 || dup2(sentence->channel < 0 ? null : sentence->channel, 0) < 0 ||
	    dup2(sentence->channel < 0 ? log : sentence->channel, 1) < 0 || dup2(log, 2) < 0)
		return -errno;
	return 0;
}

static int restrain(const struct sentence *sentence)
{
	static char *environment[] = { NULL, "LC_ALL=C", "HOME=.", NULL };
	bool program = sentence->kind == CONFINE_PROGRAM;
	int error;

	limit(RLIMIT_CORE, 0);
	limit(RLIMIT_CPU, CPU_SECONDS);
	limit(RLIMIT_FSIZE, program ? PROGRAM_LOG : TOOL_FILES);
	if (program) {
		/* Printing too much is no fault: the rest is dropped. */
		signal(SIGXFSZ, SIG_IGN);
		limit(RLIMIT_STACK, PROGRAM_STACK);
	}
	if (sentence->kind != CONFINE_KBUILD) {
		environment[0] = xasprintf("PATH=%s", getenv("PATH") ?: "/usr/bin:/bin");
		environ = environment;
	}
	/* Where `cc` is ccache, it would fail with no HOME, or with no cache to write in. */
	setenv("CCACHE_DISABLE", "1", 1);
	/* Compilers write where TMPDIR says. Kbuild's move about, so theirs is absolute. */
	setenv("TMPDIR", sentence->kind == CONFINE_KBUILD ? sentence->sandbox->folder : ".", 1);

	/* EINVAL: a user namespace that maps no such user, whose root is no real one. */
	if (sentence->kind != CONFINE_KBUILD && geteuid() == 0) {
		setgroups(0, NULL);
		if ((setgid(NOBODY) || setuid(NOBODY)) && errno != EINVAL)
			return -errno;
	}
	error = confine(sentence->kind, sentence->cache);
	/* Last, since until the exec this process may be larger than that. */
	limit(RLIMIT_AS, sentence->memory);
	return error;
}

/* In the child. Until the inmate starts, a failure is this machine's, and goes to `excuses`. */
static void serve(const struct sentence *sentence, int excuses)
{
	int error = chdir(sentence->sandbox->folder) ? -errno : redirect(sentence);

	/* Nothing of the checker's may stay open: a grade file, say. */
	dup2(excuses, 3);
	fcntl(3, F_SETFD, FD_CLOEXEC);
	closefrom(4);
	umask(022);
	if (!error && sentence->sandbox->confined) {
		setpgid(0, 0);
		alarm(SANDBOX_SECONDS);
		error = restrain(sentence);
	}
	if (!error && sentence->kind == CONFINE_KBUILD) {
		close(3);
		error = vm_build_module(&(struct vm_options){ .kernel = sentence->kernel },
					sentence->module, sentence->argv);
		_exit(error == -ENOEXEC ? 1 : error ? 2 : 0);
	}
	if (!error && execvp(sentence->argv[0], (char *const *)sentence->argv))
		error = -errno;
	_exit(write(3, &error, sizeof(error)) < 0);
}

static pid_t start(const struct sentence *sentence, char *why)
{
	int excuses[2], error = 0;
	pid_t pid;

	if (pipe(excuses))
		return explain(why, -EIO, "cannot make a pipe: %s", strerror(errno));
	pid = fork();
	if (pid == 0)
		serve(sentence, excuses[1]);
	if (pid < 0)
		error = -errno;
	close(excuses[1]);
	if (read(excuses[0], &error, sizeof(error)) > 0)
		waitpid(pid, NULL, 0);
	close(excuses[0]);
	if (error)
		return explain(why, -EIO, "cannot run %s: %s", sentence->argv[0], strerror(-error));
	return pid;
}

pid_t sandbox_start(const struct sandbox *sandbox, const char *program, int channel,
		    const char *log, u64 memory, char *why)
{
	const char *argv[] = { program, NULL };

	return start(&(struct sentence){ sandbox, CONFINE_PROGRAM, argv, channel, log,
					 memory + (128 << 20) },
		     why);
}

int sandbox_stop(pid_t pid)
{
	int status = 0;

	/* The leader is not yet reaped, so its group's number cannot have been reused. */
	kill(-pid, SIGKILL);
	kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	return status;
}

/* ---- Tools ---- */

/* A tool that runs out of disk fails, or cuts its output short, as if by a student's mistake. */
static int check_room(const char *folder, const char *variable, char *why)
{
	struct statvfs disk;

	if (folder && !statvfs(folder, &disk) && disk.f_blocks &&
	    (u64)disk.f_bavail * disk.f_frsize < TOOL_FILES)
		return explain(why, -ENOSPC,
			       "less than %llu MB are free in %s; make room, or set %s",
			       TOOL_FILES >> 20, folder, variable);
	return 0;
}

/* Returns an exit status, or a negative errno. */
static int run(struct sentence sentence, char **output, char *why)
{
	siginfo_t end;
	pid_t pid;
	int status;

	*output = NULL;
	sentence.channel = -1;
	sentence.log = TOOL_LOG;
	sentence.memory = TOOL_MEMORY;
	pid = start(&sentence, why);
	if (pid < 0)
		return pid;
	while (waitid(P_PID, pid, &end, WEXITED | WNOWAIT) && errno == EINTR)
		continue;
	status = sandbox_stop(pid);
	*output = sandbox_read(sentence.sandbox, TOOL_LOG, TOOL_OUTPUT);
	if (check_room(sentence.sandbox->folder, "TMPDIR", why) ||
	    check_room(sentence.cache, "ALLOCLAB_CACHE", why))
		return -ENOSPC;
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		return explain(why, -ETIMEDOUT, "the build took over %d seconds", SANDBOX_SECONDS);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

int sandbox_tool(const struct sandbox *sandbox, const char *const *argv, char **output, char *why)
{
	int status = run((struct sentence){ sandbox, CONFINE_TOOL, argv }, output, why);

	return status > 0 ? explain(why, -ENOEXEC, "%s failed", argv[0]) : status;
}

/* Fetching a kernel and building alloclab.ko cannot be done in a sandbox, so they are done before.
 */
static int prepare_cache(const struct sandbox *sandbox, const char *kernel, char **cache, char *why)
{
	char *script = project_path("userspace/plugin/kit/prepare"), *line;
	const char *argv[] = { script, kernel, NULL };
	int error = sandbox_tool(&(struct sandbox){ sandbox->folder, false }, argv, cache, why);

	free(script);
	if (error == -ENOEXEC)
		return explain(why, -EIO, "cannot prepare the %s guest: %s", kernel, *cache);
	if (!error && (line = strrchr(*cache, '\n')))
		memmove(*cache, line + 1, strlen(line));
	return error;
}

int sandbox_kbuild(const struct sandbox *sandbox, const char *kernel, const char *module,
		   const char *const *arguments, char **output, char *why)
{
	char *cache = NULL;
	int status = 0;

	*output = NULL;
	if (!vm_built_in)
		return explain(why, -ENOTSUP,
			       "this needs a guest; build with `make`, not `make host`");
	if (sandbox->confined)
		status = prepare_cache(sandbox, kernel, &cache, why);
	if (!status)
		status =
			run((struct sentence){ sandbox, CONFINE_KBUILD, arguments, .kernel = kernel,
					       .module = module, .cache = cache },
			    output, why);
	free(cache);
	if (status > 1)
		return explain(why, -EIO, "cannot build a module: %s", *output);
	return status == 1 ? explain(why, -ENOEXEC, "%s did not build", module) : status;
}
