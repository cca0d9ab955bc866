// SPDX-License-Identifier: GPL-2.0
/*
 * --gdb: holds the command back until a debugger has attached, with the module's symbols loaded.
 *
 * QEMU listens on a socket in a private folder, not on a TCP port, which any user of a shared
 * machine could reach. gdb's script removes itself as its last step, which is how we know.
 */
#include <poll.h>
#include <unistd.h>

#include "util/paths.h"
#include "guest/guest.h"

/* Not under TMPDIR: a socket's path must be short, and this one goes into commands unquoted. */
int gdb_prepare(struct guest *guest)
{
	return scratch_open(&guest->gdb, "/tmp/alloclab-gdb.", guest->why);
}

static void write_script(FILE *script, const struct guest *guest, const char *sections)
{
	char *const *parts = guest->parts.items;
	char *sources __free(free) = project_path(".");

	fprintf(script, "set confirm off\ndirectory \"%s\"\n", sources);
	if (!access(parts[PART_SYMBOLS], R_OK))
		fprintf(script, "file \"%s\"\n", parts[PART_SYMBOLS]);
	fprintf(script, "target remote %s/socket\n", guest->gdb.folder);
	if (*sections)
		fprintf(script, "add-symbol-file \"%s\"%s\n", parts[PART_MODULE], sections);
	fprintf(script, "shell rm %s/init\n", guest->gdb.folder);
	fputs("echo Set breakpoints, then `continue` to start the command.\\n\n", script);
}

int gdb_await(struct guest *guest, const char *sections)
{
	struct pollfd qemu = { .fd = guest->channel, .events = POLLRDHUP };
	char *path __free(free) = xasprintf("%s/init", guest->gdb.folder);
	FILE *script;

	/* This came from the guest, and gdb will run it. */
	for (const char *next = sections; *next; next++)
		if (!isalnum((unsigned char)*next) && !strchr(" ._-", *next))
			return -EPIPE;
	script = fopen(path, "we");
	if (script)
		write_script(script, guest, sections);
	if (!script || fclose(script))
		return explain(guest->why, -EIO, "%s: %s", path, strerror(errno));
	fprintf(stderr,
		"alloclab: the guest is waiting. In another terminal, run:\n  gdb -q -x %s\n",
		path);
	while (!access(path, F_OK))
		if (poll(&qemu, 1, 100) > 0)
			return -EPIPE;
	return 0;
}
