// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a process into each program that it runs, whatever environment it gives that program.
 *
 * Each exec is noted in the spool with a ticket, which the new program's log then bears. A ticket
 * that no log bears is a program that was missed. All this must be safe after vfork().
 */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <wordexp.h>

#include "input/record/preload/chunk.h"
#include "input/record/preload/log.h"
#include "input/record/preload/start.h"
#include "input/record/preload/symbols.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* The kernel's limit on one argument. */
#define LONGEST_ARGUMENT (128 << 10)

/* clang-format off */
#define FUNCTIONS(X)								\
	X(execve) X(execvpe) X(execveat) X(fexecve) X(posix_spawn) X(posix_spawnp)	\
	X(system) X(popen) X(wordexp) X(_exit)
/* clang-format on */

FUNCTIONS(DECLARE_REAL)

void exec_bind(void)
{
	FUNCTIONS(BIND_REAL)
}

struct exec {
	const char *path;
	uint64_t ticket; /* 0 if there is no recording */
	unsigned int gaps;
	bool follow;
};

static struct exec prepare(const char *path, char *const *variables)
{
	struct exec exec = { path };
	int saved_errno = errno;
	const char *named;

	if (!started)
		start();
	if (!spool_is_open())
		return exec;
	exec.ticket = __atomic_add_fetch(&spool->tickets, 1, __ATOMIC_RELAXED);
	/* The loader would complain of a library that it cannot open, on the program's stderr. */
	if (access(preload.library, R_OK) || access(preload.spool, W_OK))
		exec.gaps = GAP_ACCESS;
	/* Another recorder keeps its own command. */
	named = environment_get(variables, SPOOL_VARIABLE);
	exec.follow = !exec.gaps && (!named || strstr(named, preload.spool));
	errno = saved_errno;
	return exec;
}

/* The environment to pass on. It lasts until the function that uses this returns. */
#define VARIABLES(exec, given)                                                                 \
	((exec).follow ?                                                                       \
		 environment_add(given, &preload, (exec).ticket,                               \
				 alloca(environment_size(given, &preload) * sizeof(char *))) : \
		 (given))

/* `pid` is that of the new program, or 0 if it is not known. */
static void note(const struct exec *exec, enum chunk_kind kind, pid_t pid)
{
	struct chunk *chunk = exec->ticket ? chunk_map(getpagesize(), NULL) : NULL;
	size_t capacity = getpagesize() - sizeof(*chunk);
	int saved_errno = errno;
	long folder = 0;

	if (!chunk)
		return;
	chunk->log = log_id();
	chunk->ticket = exec->ticket;
	chunk->pid = pid;
	chunk->gaps = exec->gaps;
	/* getcwd() may allocate. */
	if (*exec->path != '/' && strchr(exec->path, '/'))
		folder = syscall(SYS_getcwd, chunk->text, capacity / 2);
	if (folder > 0) {
		chunk->used = folder;
		chunk->text[folder - 1] = '/';
	}
	for (const char *at = exec->path; *at && chunk->used < capacity; at++)
		chunk->text[chunk->used++] = *at;
	chunk_publish(chunk, kind);
	munmap(chunk, getpagesize());
	errno = saved_errno;
}

#define EXEC(path, given, real_call)                             \
	({                                                       \
		struct exec exec = prepare(path, given);         \
		char *const *variables = VARIABLES(exec, given); \
                                                                 \
		log_finish(false);                               \
		note(&exec, CHUNK_EXEC, getpid());               \
		real_call;                                       \
		note(&exec, CHUNK_EXEC_FAILED, getpid());        \
		-1;                                              \
	})

int execve(const char *path, char *const argv[], char *const envp[])
{
	return EXEC(path, envp, real_execve(path, argv, variables));
}

int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return EXEC(file, envp, real_execvpe(file, argv, variables));
}

int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags)
{
	const char *name = *path || !argv[0] ? path : argv[0];

	return EXEC(name, envp, real_execveat(folder, path, argv, variables, flags));
}

int fexecve(int file, char *const argv[], char *const envp[])
{
	return EXEC(argv[0] ?: "", envp, real_fexecve(file, argv, variables));
}

int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

/* `rest` holds the other arguments up to a NULL, and then perhaps an environment. */
static int exec_list(typeof(&execve) run, const char *path, const char *first, va_list rest,
		     bool has_variables)
{
	size_t count = 1;
	va_list counted;
	char **argv;

	va_copy(counted, rest);
	for (const char *argument = first; argument; argument = va_arg(counted, char *))
		count++;
	va_end(counted);
	argv = alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	return run(path, argv, has_variables ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, run, has_variables)                                \
	int name(const char *path, const char *first, ...)                 \
	{                                                                  \
		va_list rest;                                              \
		int result;                                                \
                                                                           \
		va_start(rest, first);                                     \
		result = exec_list(run, path, first, rest, has_variables); \
		va_end(rest);                                              \
		return result;                                             \
	}

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

#define SPAWN(name)                                                                           \
	int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,     \
		 const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) \
	{                                                                                     \
		struct exec exec = prepare(path, envp);                                       \
		pid_t unwanted, *child = pid ?: &unwanted;                                    \
		int error = real_##name(child, path, actions, attributes, argv,               \
					VARIABLES(exec, envp));                               \
                                                                                              \
		if (!error)                                                                   \
			note(&exec, CHUNK_EXEC, *child);                                      \
		return error;                                                                 \
	}

SPAWN(posix_spawn)
SPAWN(posix_spawnp)

/* Appends `text` at `length` in `to`, which may be NULL to measure it. Returns the new length. */
static size_t append(char *to, size_t length, const char *text)
{
	if (to)
		memcpy(to + length, text, strlen(text) + 1);
	return length + strlen(text);
}

static size_t append_quoted(char *to, size_t length, const char *text)
{
	length = append(to, length, " '");
	for (; *text; text++)
		length = append(to, length, *text == '\'' ? "'\\''" : (char[]){ *text, '\0' });
	return append(to, length, "'");
}

/*
 * system() and popen() pass on `environ`, which other threads may be using. So their shell is told
 * to set the variables that differ, and to become a second shell, which runs the command.
 */
static size_t wrap(char *to, const char *command, char *const *variables)
{
	size_t length = append(to, 0, "export");
	char *const *old = environ;

	for (; *variables; variables++) {
		if (!old || *variables != *old)
			length = append_quoted(to, length, *variables);
		old += old && *old;
	}
	length = append(to, length, "; exec /bin/sh -c");
	return append(to, append_quoted(to, length, command), " sh");
}

#define SHELL(command, real_call, failure)                                                   \
	({                                                                                   \
		struct exec exec = prepare("/bin/sh", environ);                              \
		char *const *variables = VARIABLES(exec, environ);                           \
		size_t length = command && exec.follow ? wrap(NULL, command, variables) : 0; \
		typeof(real_call) result;                                                    \
                                                                                             \
		if (command)                                                                 \
			note(&exec, CHUNK_EXEC, 0);                                          \
		if (length && length < LONGEST_ARGUMENT) {                                   \
			char *wrapped = alloca(length + 1);                                  \
                                                                                             \
			wrap(wrapped, command, variables);                                   \
			command = wrapped;                                                   \
		}                                                                            \
		result = real_call;                                                          \
		if (result == (failure))                                                     \
			note(&exec, CHUNK_EXEC_FAILED, 0);                                   \
		result;                                                                      \
	})

int system(const char *command)
{
	return SHELL(command, real_system(command), -1);
}

FILE *popen(const char *command, const char *mode)
{
	return SHELL(command, real_popen(command, mode), NULL);
}

/* A command stands in `...` or in $(...), whereas $((...)) is arithmetic. */
static bool holds_command(const char *words)
{
	for (; *words; words++)
		if (*words == '`' || (!strncmp(words, "$(", 2) && words[2] != '('))
			return true;
	return false;
}

int wordexp(const char *words, wordexp_t *result, int flags)
{
	if (!started)
		start();
	if (!(flags & WRDE_NOCMD) && holds_command(words))
		log_gap(GAP_WORDEXP);
	return real_wordexp(words, result, flags);
}

void _exit(int status)
{
	if (!started)
		start();
	log_finish(true);
	real__exit(status);
	__builtin_unreachable();
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
