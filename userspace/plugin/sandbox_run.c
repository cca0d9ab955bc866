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

/* How the process that runs Kbuild exits, if it fails. */
enum { KBUILD_BAD_SOURCE = 1, KBUILD_BROKEN };

/* ---- Starting a process ---- */

struct process {
	const struct sandbox *sandbox;
	enum confinement kind;
	const char *const *argv; /* for Kbuild, its arguments */
	int channel;		 /* with CHILD_NO_INPUT, the output goes to the log */
	const char *log;
	u64 memory;
	const char *kernel, *module; /* these and `cache` are for Kbuild */
	char *cache;
};

static void limit(int resource, u64 most)
{
	setrlimit(resource, &(struct rlimit){ most, most });
}

static int limit_and_confine(const struct process *process)
{
	static char *environment[] = { NULL, "LC_ALL=C", "HOME=.", NULL };
	bool program = process->kind == CONFINE_PROGRAM;
	int error;

	limit(RLIMIT_CORE, 0);
	limit(RLIMIT_CPU, CPU_SECONDS);
	limit(RLIMIT_FSIZE, program ? PROGRAM_LOG : TOOL_FILES);
	if (program) {
		/* Printing too much is no fault: the rest is dropped. */
		signal(SIGXFSZ, SIG_IGN);
		limit(RLIMIT_STACK, PROGRAM_STACK);
	}
	if (process->kind != CONFINE_KBUILD) {
		environment[0] = xasprintf("PATH=%s", getenv("PATH") ?: "/usr/bin:/bin");
		environ = environment;
	}
	/* Where `cc` is ccache, it would fail with no HOME, or with no cache to write in. */
	setenv("CCACHE_DISABLE", "1", 1);
	/* Compilers write where TMPDIR says. Kbuild's move about, so theirs is absolute. */
	setenv("TMPDIR", process->kind == CONFINE_KBUILD ? process->sandbox->folder : ".", 1);

	/* EINVAL: a user namespace that maps no such user, whose root is no real one. */
	if (process->kind != CONFINE_KBUILD && geteuid() == 0) {
		setgroups(0, NULL);
		if ((setgid(NOBODY) || setuid(NOBODY)) && errno != EINVAL)
			return -errno;
	}
	error = confine(process->kind, process->cache);
	/* Last, since until the exec this process may be larger than that. */
	limit(RLIMIT_AS, process->memory);
	return error;
}

/* In the child. A failure here is this machine's fault, and not the student's. */
static int enter_sandbox(void *arg)
{
	const struct process *process = arg;

	if (chdir(process->sandbox->folder))
		return -errno;
	umask(022);
	if (!process->sandbox->confined)
		return 0;
	setpgid(0, 0);
	alarm(SANDBOX_SECONDS);
	return limit_and_confine(process);
}

static int run_kbuild(void *arg)
{
	const struct process *process = arg;
	int error = vm_build_module(&(struct vm_options){ .kernel = process->kernel },
				    process->module, process->argv);

	if (error == -ENOEXEC)
		return KBUILD_BAD_SOURCE;
	return error ? KBUILD_BROKEN : 0;
}

static pid_t start(struct process *process, char *why)
{
	char *path __free(free) = xasprintf("%s/%s", process->sandbox->folder, process->log ?: "");
	int log __free(close) =
		process->log ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644) : dup(2);
	int channel = process->channel;
	struct child child = {
		.streams = (int[]){ channel, channel == CHILD_NO_INPUT ? log : channel, log },
		/* Nothing of the checker's may stay open: a grade file, say. */
		.close_others = true,
		.prepare = enter_sandbox,
		.run = process->kind == CONFINE_KBUILD ? run_kbuild : NULL,
		.argv = process->argv,
		.arg = process,
	};
	pid_t pid = log < 0 ? -errno : child_start(&child);

	if (pid < 0)
		return explain(why, -EIO, "cannot run %s: %s", process->argv[0], strerror(-pid));
	return pid;
}

pid_t sandbox_start(const struct sandbox *sandbox, const char *program, int channel,
		    const char *log, u64 memory, char *why)
{
	const char *argv[] = { program, NULL };

	return start(&(struct process){ sandbox, CONFINE_PROGRAM, argv, channel, log,
					memory + (128 << 20) },
		     why);
}

int sandbox_stop(pid_t pid)
{
	/* The leader is not yet reaped, so its group's number cannot have been reused. */
	kill(-pid, SIGKILL);
	return child_stop(pid, SIGKILL);
}

/* ---- Tools ---- */

/* A tool that runs out of disk fails, or cuts its output short, as if by a student's mistake. */
static int check_free_space(const char *folder, const char *variable, char *why)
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
static int run(struct process process, char **output, char *why)
{
	siginfo_t end;
	pid_t pid;
	int status;

	*output = NULL;
	process.channel = CHILD_NO_INPUT;
	process.log = TOOL_LOG;
	process.memory = TOOL_MEMORY;
	pid = start(&process, why);
	if (pid < 0)
		return pid;
	TEMP_FAILURE_RETRY(waitid(P_PID, pid, &end, WEXITED | WNOWAIT));
	status = sandbox_stop(pid);
	*output = sandbox_read(process.sandbox, TOOL_LOG, TOOL_OUTPUT);
	if (check_free_space(process.sandbox->folder, "TMPDIR", why) ||
	    check_free_space(process.cache, "ALLOCLAB_CACHE", why))
		return -ENOSPC;
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		return explain(why, -ETIMEDOUT, "the build took over %d seconds", SANDBOX_SECONDS);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

int sandbox_tool(const struct sandbox *sandbox, const char *const *argv, char **output, char *why)
{
	int status = run((struct process){ sandbox, CONFINE_TOOL, argv }, output, why);

	return status > 0 ? explain(why, -ENOEXEC, "%s failed", argv[0]) : status;
}

/* A sandbox cannot fetch a kernel or build alloclab.ko, so those are done first. */
static int prepare_cache(const struct sandbox *sandbox, const char *kernel, char **cache, char *why)
{
	char *line, *script __free(free) = project_path("userspace/plugin/kit/prepare");
	const char *argv[] = { script, kernel, NULL };
	int error = sandbox_tool(&(struct sandbox){ sandbox->folder, false }, argv, cache, why);

	if (error == -ENOEXEC)
		return explain(why, -EIO, "cannot prepare the %s guest: %s", kernel, *cache);
	if (!error && (line = strrchr(*cache, '\n')))
		memmove(*cache, line + 1, strlen(line));
	return error;
}

int sandbox_kbuild(const struct sandbox *sandbox, const char *kernel, const char *module,
		   const char *const *arguments, char **output, char *why)
{
	struct process kbuild = { sandbox, CONFINE_KBUILD, arguments, .kernel = kernel,
				  .module = module };
	int status = 0;

	*output = NULL;
	if (!vm_built_in)
		return explain(why, -ENOTSUP,
			       "this needs a guest; build with `make`, not `make host`");
	if (sandbox->confined)
		status = prepare_cache(sandbox, kernel, &kbuild.cache, why);
	status = status ?: run(kbuild, output, why);
	free(kbuild.cache);
	if (status >= KBUILD_BROKEN)
		return explain(why, -EIO, "cannot build a module: %s", *output);
	return status > 0 ? explain(why, -ENOEXEC, "%s did not build", module) : status;
}
