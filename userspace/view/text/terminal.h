/* SPDX-License-Identifier: GPL-2.0 */
/* Writing to a terminal or a pipe: its width, its colours, and lines that must not outgrow it. */
#ifndef ALLOCLAB_VIEW_TERMINAL_H
#define ALLOCLAB_VIEW_TERMINAL_H

#include "util/numeral.h"
#include "view/text/short_text.h"

#define TERMINAL_MIN_WIDTH 40U
#define TERMINAL_MAX_WIDTH 400U

/* How a byte of the heap is drawn. Each fill has a glyph, so colour only repeats what is there. */
enum fill {
	FILL_USED,
	FILL_WASTED,
	FILL_FREE,
	FILL_METADATA,
	FILL_HELD,
	FILL_UNUSABLE,
	FILL_MIXED,
	FILL_END
};

struct terminal {
	FILE *out;
	unsigned int width;
	unsigned int height;	 /* 0 if it is not known */
	unsigned int lines_left; /* before the bottom edge, if it has one */
	bool colour;
	unsigned int column;
	unsigned int blanks; /* pending: they are written only if something follows them */
	unsigned int fills;  /* a bit for each that has been used, for the legend */
};

/* Measures the stream as it is now. */
struct terminal terminal_of(FILE *out);

/* A newline ends the line, as end_line() does. What would pass an edge is cut off. */
__printf(2, 3) void put(struct terminal *terminal, const char *format, ...);
void put_repeated(struct terminal *terminal, char glyph, unsigned int count);
void put_fill(struct terminal *terminal, enum fill fill, unsigned int count);
/* Moves right to `column`, unless the line has already passed it. */
void put_at(struct terminal *terminal, unsigned int column);
void end_line(struct terminal *terminal);

/*
 * One item of a list, with `left` items still to write, counting this one. If the line is too
 * full, it writes "(N more)" instead and returns false.
 */
bool put_item(struct terminal *terminal, const char *item, u64 left);
/* Names each fill that has been drawn or has bytes, with those bytes. */
void put_legend(struct terminal *terminal, const u64 bytes[FILL_END]);

enum fill fill_of(const struct alloclab_extent *extent);

#endif
