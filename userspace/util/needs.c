// SPDX-License-Identifier: GPL-2.0
/* Looks for the signs of packages, not in a package database, so it works on any system. */
#include "util/needs.h"

#include <glob.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/paths.h"

char *find_on_path(const char *name)
{
	/* Debian keeps some tools that need no root, such as bpftool, off an ordinary PATH. */
	char *folders = xasprintf("%s:/usr/sbin", getenv("PATH") ?: "/usr/bin");
	char *rest = folders, *folder, *path = NULL;

	while (!path && (folder = strsep(&rest, ":"))) {
		path = xasprintf("%s/%s", *folder ? folder : ".", name);
		if (access(path, X_OK)) {
			free(path);
			path = NULL;
		}
	}
	free(folders);
	return path;
}

bool on_path(const char *name)
{
	char *path = find_on_path(name);
	bool found = path;

	free(path);
	return found;
}

static bool is_present(const char *sign)
{
	glob_t found;

	if (sign[0] != '/')
		return on_path(sign);
	if (glob(sign, 0, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

int missing_packages(const char *job, const char *arch, struct text *missing, char *why)
{
	char *path = project_path("userspace/setup/needs"), line[256];
	FILE *table = fopen(path, "r");
	int error = table ? 0 : explain(why, -ENOENT, "%s: %s", path, strerror(errno));

	while (table && fgets(line, sizeof(line), table)) {
		char its_job[32], machine[32], package[64], sign[128];

		if (sscanf(line, "%31s %31s %63s %127s", its_job, machine, package, sign) == 4 &&
		    !strcmp(its_job, job) && (!strcmp(machine, "any") || !strcmp(machine, arch)) &&
		    !is_present(sign))
			text_add(missing, " %s", package);
	}
	if (table)
		fclose(table);
	free(path);
	return error;
}
