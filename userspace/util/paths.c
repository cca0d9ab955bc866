// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the project's own files.
 *
 * An installation keeps the checkout's layout under PREFIX/share/alloclab. Either root is found
 * from the running program, so both can be moved.
 */
#include "util/paths.h"

#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "util/memory.h"

static char root[PATH_MAX];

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

	if (realpath("/proc/self/exe", folder)) {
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
	char relative[PATH_MAX];
	va_list arguments;

	pthread_once(&once, find_root);
	va_start(arguments, format);
	vsnprintf(relative, sizeof(relative), format, arguments);
	va_end(arguments);
	return xasprintf("%s/%s", root, relative);
}

char *find_on_path(const char *name)
{
	/* Debian keeps some tools that need no root, such as bpftool, off an ordinary PATH. */
	char *folders __free(free) = xasprintf("%s:/usr/sbin", getenv("PATH") ?: "/usr/bin");

	for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
		char *path = xasprintf("%s/%s", *folder ? folder : ".", name);

		if (!access(path, X_OK))
			return path;
		free(path);
	}
	return NULL;
}
