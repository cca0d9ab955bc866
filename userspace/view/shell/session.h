/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A shell's session: an arena, and the script that has been typed into it.
 *
 * The script is the only state. The same requests always give the same heap, so to undo a line, or
 * to change allocator, the session runs its script again in a new arena.
 */
#ifndef ALLOCLAB_VIEW_SHELL_SESSION_H
#define ALLOCLAB_VIEW_SHELL_SESSION_H

#include "run/replay.h"
#include "util/memory.h"
#include "view/text/view.h"

/* Makes an arena with VIEW_EVENTS. `spec` is NULL for a named one. */
typedef int arena_opener(void *arg, const char *spec, struct alloclab **opened, char *why);

struct typed_line {
	char *text;
	bool acts; /* it is no comment, blank or `show` */
};

struct session {
	arena_opener *open;
	void *open_arg;
	char *spec; /* NULL for a named arena, which others share and so cannot be rewound */

	struct alloclab *lab;
	struct source *source;
	struct replay *replay;
	struct view *view;
	VECTOR(struct typed_line) script;
	size_t undrawn; /* lines that have run since the latest picture */
	bool piped;
	bool replaying;
	bool faulted; /* some request was rejected */
};

/* The session must not move, and needs session_end() even if this fails. */
int session_begin(struct session *session, arena_opener *open, void *arg, const char *spec,
		  char *why);
void session_end(struct session *session);

/* Runs a line of script, explains it and draws the heap. A bad line changes nothing. */
int session_run(struct session *session, const char *line, char *why);
void session_draw(struct session *session);
/* As the user gave it: the arena knows a plug-in only by a name made from its path. */
const char *session_spec(const struct session *session);
/* Starts again with `spec` and the first `lines` lines. If that fails, nothing has changed. */
int session_rewind(struct session *session, const char *spec, size_t lines, char *why);
/* The script, under a comment that says how to run it. The caller frees it. */
char *session_script(const struct session *session);

#endif
