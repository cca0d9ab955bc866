// SPDX-License-Identifier: GPL-2.0
/* The guest around a test: its modules, files, CPUs and processes. */
#include <sys/klog.h>
#include <sys/syscall.h>

#include "guest.h"

#define SYSLOG_READ_NEW	   2
#define SYSLOG_SIZE_UNREAD 9

void give_up(const char *file, int line, const char *condition)
{
	printf("not ok 0 - %s:%d: %s (errno %d)\n", file, line, condition, errno);
	_exit(1);
}

int set_up(void **state)
{
	if (access(ALLOCLAB_DEVICE, F_OK))
		reload("");
	return 0;
}

/* The next test may run on any CPU. */
int tear_down(void **state)
{
	cpu_set_t cpus;

	memset(&cpus, 0xff, sizeof(cpus));
	require(!sched_setaffinity(0, sizeof(cpus), &cpus));
	return close_range(STDERR_FILENO + 1, ~0U, 0);
}

int insert_module(const char *file, const char *parameters)
{
	int fd = open(file, O_RDONLY), error;

	require(fd >= 0);
	error = outcome(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return error;
}

int remove_module(const char *name)
{
	return outcome(syscall(SYS_delete_module, name, O_NONBLOCK));
}

/* A closed eBPF link lets go of the module a moment later. */
void reload(const char *parameters)
{
	for (int tries = 0; remove_module("alloclab") == -EWOULDBLOCK; tries++) {
		require(tries < 600);
		usleep(100000);
	}
	require(!insert_module("alloclab.ko", parameters));
}

const char *read_file(const char *format, ...)
{
	static __thread VECTOR(char) text;
	char path[256];
	va_list arguments;
	ssize_t got;
	int fd;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	fd = open(path, O_RDONLY);
	text.count = 0;
	do {
		vector_reserve(&text, text.count + 64 * KiB + 1);
		got = read(fd, text.items + text.count, 64 * KiB);
		text.count += got > 0 ? got : 0;
	} while (got > 0);
	close(fd);
	text.items[text.count] = '\0';
	return got < 0 ? NULL : text.items;
}

int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	long written = outcome(fd < 0 ? fd : write(fd, text, strlen(text)));

	close(fd);
	return written < 0 ? written : 0;
}

u64 read_number(const char *path, const char *name)
{
	const char *text = read_file("%s", path);

	require(text && strstr(text, name));
	return strtoull(strstr(text, name) + strlen(name), NULL, 10);
}

const char *new_log(void)
{
	static char log[1 << 20];
	int length = 0;

	if (klogctl(SYSLOG_SIZE_UNREAD, NULL, 0) > 0)
		length = klogctl(SYSLOG_READ_NEW, log, sizeof(log) - 1);
	require(length >= 0);
	log[length] = '\0';
	return log;
}

void run_on(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	require(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

int set_online(int cpu, bool online)
{
	char *path __free(free) = xasprintf("/sys/devices/system/cpu/cpu%d/online", cpu);

	return write_file(path, online ? "1" : "0");
}

pid_t fork_child(void)
{
	pid_t child = fork();

	require(child >= 0);
	if (!child) {
		signal(SIGSEGV, SIG_DFL);
		signal(SIGBUS, SIG_DFL);
	}
	return child;
}

int wait_for(pid_t child)
{
	int status;

	require(waitpid(child, &status, 0) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
