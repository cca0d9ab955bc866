// SPDX-License-Identifier: GPL-2.0
/* Reads an input again and again. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/compare/input.h"
#include "input/lines.h"
#include "input/gen/workload.h"

static bool is_pipe(const char *name)
{
	struct stat file;

	return !strcmp(name, "-") ||
	       (!is_generated(name) && !stat(name, &file) && S_ISFIFO(file.st_mode));
}

bool input_can_reopen(const struct input *input)
{
	return !input->streamed || !is_pipe(input->name);
}

const char *input_name(const struct input *input)
{
	return strcmp(input->name, "-") ? input->name : STDIN_NAME;
}

static int cannot_copy(const struct input *input, char *why)
{
	return explain(why, -EIO, "%s: cannot keep a copy: %s", input_name(input), strerror(errno));
}

static int duplicate(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

/* The copy is made as the pipe is read, so that bad input is refused at its first bad line. */
static int open_pipe(struct input *input, struct lines **lines, char *why)
{
	input->copy = tmpfile();
	if (!input->copy)
		return cannot_copy(input, why);
	input->pipe = strcmp(input->name, "-") ? open(input->name, O_RDONLY | O_CLOEXEC) :
						 duplicate(STDIN_FILENO);
	return lines_open_fd(input_name(input), input->pipe < 0 ? -1 : duplicate(input->pipe),
			     input->copy, lines, why);
}

/* Copies what the first reader left in the pipe. */
static int finish_copy(struct input *input, char *why)
{
	char buffer[1 << 16];
	ssize_t got = 0;

	while (!ferror(input->copy) && (got = read(input->pipe, buffer, sizeof(buffer))) > 0)
		fwrite(buffer, 1, got, input->copy);
	if (got < 0 || fflush(input->copy) || ferror(input->copy))
		return cannot_copy(input, why);
	input->copied = true;
	return 0;
}

static int open_copy(struct input *input, struct lines **lines, char *why)
{
	int error = input->copied ? 0 : finish_copy(input, why);

	if (error)
		return error;
	lseek(fileno(input->copy), 0, SEEK_SET);
	return lines_open_fd(input_name(input), duplicate(fileno(input->copy)), NULL, lines, why);
}

static int open_source(struct input *input, unsigned int flags, struct source **source, char *why)
{
	struct lines *lines;

	if (!input->copy && (input->streamed || !is_pipe(input->name)))
		return source_open(input->name, flags, source, why);
	return (input->copy ? open_copy : open_pipe)(input, &lines, why) ?:
		       source_open_lines(lines, flags, source, why);
}

static int input_open(struct input *input, unsigned int flags, struct source **source, char *why)
{
	int error = open_source(input, flags | (input->noted ? SOURCE_QUIET : 0), source, why);

	if (error)
		return error;
	input->noted |= !(flags & SOURCE_QUIET);
	input->objects = source_info(*source)->objects;
	input->script = source_info(*source)->script;
	input->recorded = !input->script && !is_generated(input->name);
	return 0;
}

int input_open_for(struct input *input, bool collected, unsigned int flags, struct source **source,
		   char *why)
{
	int error;

	/* A generator's objects become blocks. A script's stay, for its author to hear of. */
	if (is_generated(input->name) && !collected)
		flags |= SOURCE_MANUAL;
	error = input_open(input, flags, source, why);
	/* A script that does not suit has its requests rejected one by one instead. */
	if (error || !collected || input->script || input->objects)
		return error;
	return explain(why, -EINVAL,
		       "%s: this input allocs and frees, which a collector does not; give it a "
		       "script that uses `new`, or a generator such as gen:trees",
		       input_name(input));
}

int input_peek(struct input *input, char *why)
{
	struct source *source __free(source) = NULL;

	return input_open(input, SOURCE_QUIET, &source, why);
}

void input_close(struct input *input)
{
	if (input->copy) {
		fclose(input->copy);
		close(input->pipe);
	}
}
