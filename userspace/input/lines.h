/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a text file, compressed or not, a line at a time and in constant memory.
 *
 * A line comes without its end (LF, CRLF or CR), trailing blanks, a byte-order mark, or the run of
 * NUL bytes that truncation leaves in a log. Blank lines are counted but not returned.
 */
#ifndef ALLOCLAB_INPUT_LINES_H
#define ALLOCLAB_INPUT_LINES_H

#include "base/text.h"

#define STDIN_NAME "<stdin>"
#define LINE_LIMIT (64U << 10)
/* So many bytes before a line and after it may be read, which lets a parser load whole words. */
#define LINE_MARGIN 32

struct line {
	char *text; /* ends with a NUL; lasts until the next call */
	size_t length;
	u64 number; /* from 1 */
	bool cut;   /* it may be a fragment: the end of the file or a run of NULs borders it */
};

struct lines;

/* `-` is standard input. */
int lines_open(const char *path, struct lines **opened, char *why);
/* Owns `fd`; a negative one fails with errno. All that is read goes to `copy` too. */
int lines_open_fd(const char *name, int fd, FILE *copy, struct lines **opened, char *why);
/* The bytes must outlive the reader. `name` stands for the path in messages. */
int lines_open_memory(const char *name, const void *bytes, size_t size, struct lines **opened,
		      char *why);
void lines_close(struct lines *lines);

/* Returns 1, or 0 at the end, or a negative errno with "file:line: cause" in `why`. */
int lines_next(struct lines *lines, struct line *line, char *why);

/*
 * For a caller that stops at a bad line. Damage to a compressed file garbles lines long before
 * the checksum is reached, so this looks for it, and returns that error in place of the given one.
 */
int lines_give_up(struct lines *lines, int error, char *why);
/* Fails, with "file:line: cause", if any NUL bytes have been passed over. */
int lines_check_holes(const struct lines *lines, char *why);

/* The path as messages give it. */
const char *lines_name(const struct lines *lines);
/* Words "file:line: cause" for the latest line, and returns -EINVAL. */
__printf(3, 4) int lines_fail(const struct lines *lines, char *why, const char *format, ...);
/* How much of the file has been read, from 0 to 1; negative if its size is unknown. */
double lines_progress(const struct lines *lines);

#endif
