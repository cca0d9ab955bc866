// SPDX-License-Identifier: GPL-2.0
/*
 * --gdb: holds the command back until a debugger has attached, with the module's symbols loaded.
 *
 * QEMU listens on a socket in a private folder, not on a TCP port, which any user of a shared
 * machine could reach. gdb's script removes itself as its last step, which is how we know.
 */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "util/paths.h"
#include "vm/guest.h"

int gdb_prepare(struct guest *guest)
{
	guest->gdb_folder = xstrdup("/tmp/alloclab-gdb.XXXXXX");
	if (!mkdtemp(guest->gdb_folder))
		return explain(guest->why, -EIO, "%s: %s", guest->gdb_folder, strerror(errno));
	return 0;
}

static void write_script(FILE *script, const struct guest *guest, const char *sections)
{
	char *const *parts = guest->parts.items;
	char *sources = project_path(".");

	fprintf(script, "set confirm off\ndirectory \"%s\"\n", sources);
	free(sources);
	if (!access(parts[PART_SYMBOLS], R_OK))
		fprintf(script, "file \"%s\"\n", parts[PART_SYMBOLS]);
	fprintf(script, "target remote %s/socket\n", guest->gdb_folder);
	if (*sections)
		fprintf(script, "add-symbol-file \"%s\"%s\n", parts[PART_MODULE], sections);
	fprintf(script, "shell rm -r %s\n", guest->gdb_folder);
	fputs("echo Set breakpoints, then `continue` to start the command.\\n\n", script);
}

int gdb_await(struct guest *guest, const char *sections)
{
	struct pollfd qemu = { .fd = guest->channel, .events = POLLRDHUP };
	char *path;
	FILE *script;
	int error = 0;

	/* This came from the guest, and gdb will run it. */
	for (const char *next = sections; *next; next++)
		if (!isalnum((unsigned char)*next) && !strchr(" ._-", *next))
			return -EPIPE;
	path = xasprintf("%s/init", guest->gdb_folder);
	script = fopen(path, "we");
	if (script)
		write_script(script, guest, sections);
	if (!script || fclose(script))
		error = explain(guest->why, -EIO, "%s: %s", path, strerror(errno));
	else
		fprintf(stderr,
			"alloclab: the guest is waiting. In another terminal, run:\n"
			"  gdb -q -x %s\n",
			path);
	while (!error && !access(path, F_OK))
		error = poll(&qemu, 1, 100) > 0 ? -EPIPE : 0;
	free(path);
	return error;
}

void gdb_clean(struct guest *guest)
{
	int folder;

	if (!guest->gdb_folder)
		return;
	folder = open(guest->gdb_folder, O_DIRECTORY | O_CLOEXEC);
	if (folder >= 0) {
		unlinkat(folder, "init", 0);
		unlinkat(folder, "socket", 0);
		close(folder);
		rmdir(guest->gdb_folder);
	}
	free(guest->gdb_folder);
}
