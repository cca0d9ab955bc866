// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the project's own files.
 *
 * An installation keeps the checkout's layout under PREFIX/share/alloclab. Either root is found
 * from the running program, so both can be moved.
 */
#include "util/paths.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char root[PATH_MAX];

/* Where there is no /proc, as on macOS, the loader knows the program's path. */
static bool find_program(char *path)
{
	Dl_info self;

	return realpath("/proc/self/exe", path) ||
	       (dladdr(root, &self) && realpath(self.dli_fname, path));
}

static bool try_root(const char *folder, const char *below)
{
	char mark[PATH_MAX + 32];

	if (snprintf(root, sizeof(root), "%s%s", folder, below) >= (int)sizeof(root))
		return false;
	snprintf(mark, sizeof(mark), "%s/userspace/setup", root);
	return access(mark, F_OK) == 0;
}

static void find_root(void)
{
	char folder[PATH_MAX], *slash;

	if (find_program(folder)) {
		while ((slash = strrchr(folder, '/'))) {
			*slash = '\0';
			if (try_root(folder, "") || try_root(folder, "/share/alloclab"))
				return;
		}
	}
	/* The program was copied away alone. Messages will name the usual place. */
	try_root("/usr", "/share/alloclab");
}

char *project_path(const char *format, ...)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char *relative, *path;
	va_list arguments;
	int length;

	pthread_once(&once, find_root);
	va_start(arguments, format);
	length = vasprintf(&relative, format, arguments);
	va_end(arguments);
	if (length < 0 || asprintf(&path, "%s/%s", root, relative) < 0)
		abort();
	free(relative);
	return path;
}
