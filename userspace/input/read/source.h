/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One stream of steps from any INPUT: a script, an mtrace log, kmem events, a malloc-lab .rep
 * file, or a generator such as `gen:random:seed=3,count=10000`.
 *
 * Errors are negative errno values. `why` then holds "file:line: cause", to be printed as it is.
 */
#ifndef ALLOCLAB_READ_SOURCE_H
#define ALLOCLAB_READ_SOURCE_H

#include "base/text.h"
#include "input/step.h"

#define STEP_TEXT_MAX 256 /* enough for any step as a script line */

enum source_flags {
	SOURCE_CALLERS = 1, /* a trace's sites are its callers, not its lines; this is slower */
	SOURCE_QUIET = 2,   /* no notes on standard error, such as on a last line cut short */
	SOURCE_MANUAL = 4,  /* turn objects into blocks, each freed as it becomes unreachable */
};

/* `skipped` and `names` grow as steps are read. */
struct source_info {
	const char *name; /* the INPUT, as messages give it */
	bool script;
	bool objects; /* it is written for a collector */
	u64 skipped;  /* records so far that could not be replayed */
	u32 names;    /* every name so far is below this */
};

struct lines;
struct source;

/* `-` is standard input. */
int source_open(const char *input, unsigned int flags, struct source **opened, char *why);
/* Reads a file's content from memory, which must outlive the source. */
int source_open_memory(const char *name, const void *bytes, size_t size, unsigned int flags,
		       struct source **opened, char *why);
/* Takes the lines over. */
int source_open_lines(struct lines *lines, unsigned int flags, struct source **opened, char *why);
void source_close(struct source *source);
DEFINE_FREE(source, struct source *, source_close(_T))
const struct source_info *source_info(const struct source *source);

/* Points to the next steps, which last until the next call. Returns how many; 0 at the end. */
int source_read(struct source *source, const struct step **steps, char *why);
/* Reads all that is left into one array, which the caller frees. */
int source_load(struct source *source, struct step **steps, size_t *count, char *why);
/* From 0 to 1; negative if unknown. */
double source_progress(const struct source *source);

/* A script that is given a line at a time, to source_type(). */
struct source *source_open_typed(const char *name);
/*
 * Returns 1 with a step, or 0 for a blank line or a comment. A bad line gives the bare cause and
 * changes nothing; the others are numbered from 1.
 */
int source_type(struct source *source, const char *line, struct step *step, char *why);

/* These append to `text`. Names read b0, b1... if they are not a script's, or `source` is NULL. */
void source_name(const struct source *source, u32 name, struct text *text);
/* The step as a script line, with no newline. */
void source_format(const struct source *source, const struct step *step, struct text *text);
/* "file:line", or a caller. This one needs a source. */
void source_site(const struct source *source, u32 site, struct text *text);

#endif
