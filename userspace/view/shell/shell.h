/* SPDX-License-Identifier: GPL-2.0 */
/* The shell: the script language at a prompt, with a few commands of its own. */
#ifndef ALLOCLAB_VIEW_SHELL_SHELL_H
#define ALLOCLAB_VIEW_SHELL_SHELL_H

#include "view/shell/save.h"
#include "view/shell/session.h"

/* Starts with the session begun, the saver's outbox set, and the rest zeroed. */
struct shell {
	struct session session;
	struct saver saver;
	bool done;
	bool bad_input; /* some line was refused */
};

/* Reads standard input to its end, or to `quit`. Fails only if that cannot be read. */
int shell_run(struct shell *shell, char *why);

#endif
