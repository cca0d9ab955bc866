// SPDX-License-Identifier: GPL-2.0
/* Cuts a file's decompressed bytes into lines, in place, in one buffer. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/lines.h"
#include "util/decompress.h"
#include "util/encoding.h"
#include "util/memory.h"
#include "util/outfile.h"
#include "util/strings.h"

#define BLOCK_SIZE (64U << 10)
/* Without a limit, /dev/zero would be one endless hole. */
#define HOLE_LIMIT  (1U << 30)
#define BUFFER_SIZE (LINE_LIMIT + BLOCK_SIZE)

struct lines {
	char *next; /* the unread part of the buffer */
	char *end;
	u64 number;
	char newline;
	bool ended; /* the file has no more bytes */
	bool holed; /* NUL bytes have been seen, so lines must be searched for them */
	u32 hole;   /* how many NULs come just before `next` */
	u64 first_hole;
	struct decompressor *input;
	char *name;
	int fd;
	u64 file_size;
	char margin[LINE_MARGIN];
	char buffer[BUFFER_SIZE + LINE_MARGIN];
};

int lines_fail(const struct lines *lines, char *why, const char *format, ...)
{
	char cause[ALLOCLAB_MESSAGE_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	/* The cause may quote the file, which must not get to drive the terminal. */
	make_printable(cause);
	return explain(why, -EINVAL, "%s:%llu: %s", lines->name, lines->number, cause);
}

static int unreadable(const struct lines *lines, const char *cause, char *why)
{
	return explain(why, -EIO, "%s: cannot be read: %s", lines->name, cause);
}

int lines_give_up(struct lines *lines, int error, char *why)
{
	char cause[ALLOCLAB_MESSAGE_MAX];

	if (decompress_verify(lines->input, cause) == -EIO)
		return unreadable(lines, cause, why);
	return error;
}

/* Keeps the unread bytes, and reads more behind them. */
static int refill(struct lines *lines, char *why)
{
	size_t kept = lines->end - lines->next;
	char cause[ALLOCLAB_MESSAGE_MAX];
	ssize_t got;

	lines->next = memmove(lines->buffer, lines->next, kept);
	lines->end = lines->buffer + kept;
	got = decompress_read(lines->input, lines->end, BLOCK_SIZE, cause);
	if (got < 0)
		return unreadable(lines, cause, why);
	lines->holed |= memchr(lines->end, '\0', got) != NULL;
	lines->end += got;
	lines->ended = !got;
	return 0;
}

static int read_first_block(struct lines *lines, char *why)
{
	int start = refill(lines, why) ?:
			    utf8_start(lines->name, lines->next, lines->end - lines->next, why);
	size_t size;

	if (start < 0)
		return start;
	lines->next += start;
	size = lines->end - lines->next;
	if (!memchr(lines->next, '\n', size) && memchr(lines->next, '\r', size))
		lines->newline = '\r';
	return 0;
}

static int start(const char *name, int fd, u64 file_size, struct decompressor *input,
		 struct lines **opened, char *why)
{
	struct lines *lines = xcalloc(1, sizeof(*lines));
	int error;

	lines->next = lines->end = lines->buffer;
	lines->newline = '\n';
	lines->input = input;
	lines->name = xstrdup(name);
	lines->fd = fd;
	lines->file_size = file_size;
	error = read_first_block(lines, why);
	if (error)
		lines_close(lines);
	else
		*opened = lines;
	return error;
}

int lines_open_fd(const char *name, int fd, FILE *copy, struct lines **opened, char *why)
{
	struct stat file = { 0 };
	int error = fd < 0 ? errno : 0;

	if (!error && !fstat(fd, &file) && S_ISDIR(file.st_mode)) {
		close(fd);
		error = EISDIR;
	}
	if (error)
		return explain(why, -error, "%s: %s", name, strerror(error));
	return start(name, fd, S_ISREG(file.st_mode) ? file.st_size : 0, decompress_fd(fd, copy),
		     opened, why);
}

int lines_open(const char *path, struct lines **opened, char *why)
{
	if (!strcmp(path, "-"))
		return lines_open_fd(STDIN_NAME, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), NULL,
				     opened, why);
	outfile_protect(path);
	return lines_open_fd(path, open(path, O_RDONLY | O_CLOEXEC), NULL, opened, why);
}

int lines_open_memory(const char *name, const void *bytes, size_t size, struct lines **opened,
		      char *why)
{
	return start(name, -1, size, decompress_memory(bytes, size), opened, why);
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	decompress_free(lines->input);
	if (lines->fd >= 0)
		close(lines->fd);
	free(lines->name);
	free(lines);
}

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r';
}

/* Hands out the bytes before `stop`, unless they are blank. */
static __always_inline bool take(struct lines *lines, char *stop, struct line *line)
{
	char *text = lines->next;

	lines->next = stop + 1;
	while (unlikely(is_blank(stop[-1])) && stop > text)
		stop--;
	*stop = '\0';
	line->text = text;
	line->length = stop - text;
	line->number = ++lines->number;
	return stop > text;
}

/* Where the next line stops, if the buffer holds all of it. A NUL stops one too. */
static char *find_stop(struct lines *lines)
{
	char *stop;

	while (lines->next < lines->end && !*lines->next) {
		lines->next++;
		lines->hole++;
	}
	*lines->end = '\0';
	stop = lines->next + strcspn(lines->next, (char[]){ lines->newline, '\0' });
	return stop < lines->end || lines->ended ? stop : NULL;
}

static noinline int next_slowly(struct lines *lines, struct line *line, char *why)
{
	while (!lines->ended || lines->next < lines->end) {
		char *stop = find_stop(lines);

		if ((stop ? stop : lines->end) - lines->next > LINE_LIMIT) {
			lines->number++;
			return lines_fail(lines, why, "the line is longer than %u bytes",
					  LINE_LIMIT);
		}
		if (lines->hole > HOLE_LIMIT)
			return lines_fail(lines, why, "more than 1 GiB of NUL bytes come next");
		if (!lines->first_hole && (lines->hole || (stop && stop < lines->end && !*stop)))
			lines->first_hole = lines->number + 1;
		if (stop) {
			line->cut = !*stop || lines->hole;
			lines->hole = 0;
			if (take(lines, stop, line))
				return 1;
		} else if (refill(lines, why)) {
			return -EIO;
		}
	}
	return 0;
}

int lines_next(struct lines *lines, struct line *line, char *why)
{
	if (likely(!lines->holed && lines->next < lines->end)) {
		char *stop = memchr(lines->next, lines->newline, lines->end - lines->next);

		line->cut = false;
		if (likely(stop && stop - lines->next <= LINE_LIMIT && take(lines, stop, line)))
			return 1;
	}
	return next_slowly(lines, line, why);
}

int lines_check_holes(const struct lines *lines, char *why)
{
	if (!lines->first_hole)
		return 0;
	return explain(why, -EINVAL, "%s:%llu: there are NUL bytes here, so some text may be lost",
		       lines->name, lines->first_hole);
}

const char *lines_name(const struct lines *lines)
{
	return lines->name;
}

double lines_progress(const struct lines *lines)
{
	if (!lines->file_size)
		return -1;
	return (double)decompress_position(lines->input) / (double)lines->file_size;
}
