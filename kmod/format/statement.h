/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The request language: one statement a line, such as `realloc a 4K align=64`. A script calls
 * blocks and roots by name. debugfs keeps no names, so there they are offsets and root numbers.
 */
#ifndef ALLOCLAB_STATEMENT_H
#define ALLOCLAB_STATEMENT_H

#include "base/text.h"

/* `show`, the one statement that is no request. */
#define STEP_SHOW ALLOCLAB_OP_END

enum dialect { IN_SCRIPT, IN_DEBUGFS, DIALECTS };

/* Blocks and roots are left as words, for the caller to look up. One that is absent is empty. */
struct statement {
	struct alloclab_request request; /* the op and the numbers; op is 0 if there is no verb */
	struct word target;		 /* stands for request.block or request.root */
	struct word source;		 /* stands for request.source; it may be `nil` */
	bool assigns;			 /* the target is given a value, so it may be a new name */
	bool by_offset;			 /* an `@` came before the target */
};

/*
 * Reads one line. Leaves *text at the line's end or its comment; or, on an error, at the first
 * word that it could not take.
 */
int statement_parse(const char **text, enum dialect dialect, struct statement *statement,
		    char *why);
/* Appends the statement as a line of a script, with no newline. */
void statement_format(const struct statement *statement, struct text *text);

/* The verbs in turn, and then NULL. */
const char *verb_at(size_t index);
const char *verb_name(u32 op);
/* These append `realloc NAME SIZE [align=N]`, and all the verbs of a dialect. */
void verb_usage(u32 op, enum dialect dialect, struct text *text);
void verb_list(enum dialect dialect, const char *separator, struct text *text);

static inline bool is_nil(struct word word)
{
	return word_is(word.text, word.length, "nil");
}

#endif
