/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a source, for the readers of each format. */
#ifndef ALLOCLAB_READ_READER_H
#define ALLOCLAB_READ_READER_H

#include "input/lines.h"
#include "input/read/recording.h"
#include "input/read/source.h"
#include "input/words.h"

#define KNOWN_FORMATS                                                                           \
	"an input is a script, a glibc mtrace log, kernel kmem events, a malloc-lab .rep file " \
	"or gen:NAME"

struct format {
	const char *name;
	/* Whether a file that starts with this line is in this format. */
	bool (*claims)(const struct line *line);
	/* Queues the line's steps, or else none and returns an error with the bare cause. */
	int (*read)(struct source *source, const struct line *line, char *why);
	/* Checks what only the end of the file can show. May be NULL. */
	int (*finish)(struct source *source, char *why);
	/* The size of source->state, which starts zeroed. */
	size_t state_bytes;
	/* Frees what the state points to. May be NULL. */
	void (*destroy)(void *state);
	/* A recording may stop in the middle of a line, which is then skipped. */
	bool recorded;
};

extern const struct format script_format, mtrace_format, kmem_format, rep_format;

struct source {
	struct source_info info;
	unsigned int flags;
	steps_t queue;
	bool ended;
	bool joined; /* a second recording has begun, and the user has been told */

	/* Steps come from a file or from a generator, and may then pass through an oracle. */
	struct lines *lines;
	const struct format *format;
	struct workload *workload;
	struct oracle *oracle;

	u32 line; /* of the steps being queued */
	u32 site;
	struct dictionary words; /* a script's names, or a trace's callers */

	struct recording recording;
	void *state; /* the format's own */
};

/* Adds a request from the current line of a recording. With no address at all, it is skipped. */
static __always_inline void source_record(struct source *source, u64 from, u64 to, u64 size)
{
	recording_add(&source->recording,
		      (struct record){ from, to, size, source->line, source->site });
}

/* Blames the current line's requests on this caller. */
void source_blame(struct source *source, struct word caller);
/* Tells the user something about the current line, unless the source is quiet. */
void source_note(const struct source *source, const char *note);

/* The format of a file that starts with this line, or NULL. */
const struct format *format_of(const struct line *line);
/* Refuses a line that plainly belongs to another format. */
int refuse_other_format(const struct source *source, const struct line *line, char *why);
/* Looks for the start of another file, in a line that gave a recording no record. */
int check_joined(struct source *source, const struct line *line, char *why);

#endif
