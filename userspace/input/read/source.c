// SPDX-License-Identifier: GPL-2.0
/* Opens an input, and hands out its steps a queue at a time. */
#include "input/read/oracle.h"
#include "input/read/reader.h"
#include "input/gen/workload.h"

/* Enough to make a batch worth its ioctl, and few enough to stay in the CPU's cache. */
#define QUEUE_STEPS 512
/* Kernel traces may open with other events; but a file is not searched to its end for a format. */
#define STRANGE_LINE_LIMIT 10000

static struct source *source_new(const char *name, unsigned int flags)
{
	struct source *source = xcalloc(1, sizeof(*source));

	source->info.name = xstrdup(name);
	source->flags = flags;
	source->recording = NEW_RECORDING;
	return source;
}

void source_close(struct source *source)
{
	if (!source)
		return;
	lines_close(source->lines);
	workload_close(source->workload);
	oracle_free(source->oracle);
	dictionary_destroy(&source->words);
	recording_destroy(&source->recording);
	if (source->state && source->format->destroy)
		source->format->destroy(source->state);
	free(source->state);
	free(source->queue.items);
	free((char *)source->info.name);
	free(source);
}

void source_blame(struct source *source, struct word caller)
{
	source->site = caller.length ? dictionary_add(&source->words, caller) + 1 : 0;
}

void source_site(const struct source *source, u32 site, struct text *text)
{
	if (!(source->flags & SOURCE_CALLERS) || !source->format || !source->format->recorded)
		text_add(text, "%s:%u", source->info.name, site);
	else if (site && site <= source->words.words.count)
		text_add(text, "%s", source->words.words.items[site - 1]);
	else
		text_add(text, "an unknown caller");
}

void source_note(const struct source *source, const char *note)
{
	if (!(source->flags & SOURCE_QUIET))
		fprintf(stderr, "%s:%u: %s\n", source->info.name, source->line, note);
}

static noinline int bad_line(struct source *source, const struct line *line, int error, char *why)
{
	if (error != -EINVAL || !line->cut || !source->format->recorded) {
		/* If it has a cause to give, that is the better one. */
		refuse_other_format(source, line, why);
		return lines_fail(source->lines, why, "%s", why);
	}
	source_note(source, "this line was cut short, and is skipped");
	source->recording.skipped++;
	return 0;
}

static __always_inline int read_line(struct source *source, const struct line *line, char *why)
{
	size_t records = source->recording.waiting.count;
	int error;

	source->line = source->site = line->number;
	error = source->format->read(source, line, why);
	if (unlikely(source->recording.waiting.count == records) && !error &&
	    source->format->recorded)
		error = check_joined(source, line, why);
	if (unlikely(error))
		return bad_line(source, line, error, why);
	if (unlikely(line->cut) && source->format->recorded)
		source_note(source, "this line has no newline, so it may have been cut short; "
				    "it is read as it stands");
	return 0;
}

/* Words the error for a line that no format claims, unless it is a comment. */
static bool is_strange(struct source *source, const struct line *line, char *why)
{
	const char *start = skip_blanks(line->text);
	struct word first = { start, strcspn(start, " \t") };
	char buffer[ALLOCLAB_MESSAGE_MAX];
	struct text words = text_in(buffer, sizeof(buffer));

	if (*start == '#')
		return false;
	for (size_t i = 0; i < first.length; i++)
		if ((u8)start[i] >= 0x80)
			first.length = 0;
	/* A binary file's bytes are not worth quoting. */
	first = first.length ? first : (struct word){ "...", 3 };
	verb_list(IN_SCRIPT, ", ", &words);
	lines_fail(
		source->lines, why,
		"'%.*s' starts no line of a known format; %s. A script's lines start with %s or #",
		QUOTE(first), KNOWN_FORMATS, buffer);
	return true;
}

/* Reads up to the first line that tells the format. With none, the file is an empty script. */
static int detect(struct source *source, char *why)
{
	char first_strange[ALLOCLAB_MESSAGE_MAX];
	unsigned int strange = 0;
	struct line line;
	int got = 0;

	while (strange < STRANGE_LINE_LIMIT && (got = lines_next(source->lines, &line, why)) > 0) {
		source->format = format_of(&line);
		if (source->format)
			break;
		strange += strange || is_strange(source, &line, first_strange);
	}
	if (strange && source->format != &kmem_format)
		return explain(why, -EINVAL, "%s", first_strange);
	source->format = source->format ?: &script_format;
	source->state = xcalloc(1, source->format->state_bytes);
	source->info.script = source->format == &script_format;
	return got > 0 ? read_line(source, &line, why) : got;
}

/* A log is left with a hole when a second process truncates it. Any other file is damaged. */
static int check_holes(const struct source *source, char *why)
{
	int error = lines_check_holes(source->lines, why);

	if (error && !source->format->recorded)
		return error;
	if (error && source->ended && !(source->flags & SOURCE_QUIET))
		fprintf(stderr, "%s\n", why);
	return 0;
}

static int read_lines(struct source *source, char *why)
{
	struct line line;
	int got = 1;

	while (source->queue.count + source->recording.waiting.count < QUEUE_STEPS &&
	       (got = lines_next(source->lines, &line, why)) > 0)
		if (unlikely(read_line(source, &line, why)))
			return -EINVAL;
	if (got < 0)
		return got;
	source->ended = !got;
	if (check_holes(source, why))
		return -EINVAL;
	if (source->ended && source->format->finish && source->format->finish(source, why))
		return lines_fail(source->lines, why, "%s", why);
	recording_apply(&source->recording, &source->queue);
	source->info.skipped = source->recording.skipped;
	source->info.names =
		source->info.script ? source->words.words.count : source->recording.names.count;
	return 0;
}

/* Tops up the queue. It is left empty only at the end. */
static int fill(struct source *source, char *why)
{
	int error;

	if (source->ended || source->queue.count >= QUEUE_STEPS)
		return 0;
	if (source->workload) {
		source->ended = !workload_fill(source->workload, &source->queue, QUEUE_STEPS);
		source->info.names = source->workload->names.count;
		return 0;
	}
	do
		error = read_lines(source, why);
	while (!error && !source->ended && !source->queue.count);
	return error ? lines_give_up(source->lines, error, why) : 0;
}

/* Fills the first queue, so that a short bad input fails before any of it has run. */
static int start(struct source *source, struct source **opened, char *why)
{
	int error = source->lines ? detect(source, why) : 0;

	error = error ? lines_give_up(source->lines, error, why) : fill(source, why);
	if (error) {
		source_close(source);
		return error;
	}
	if (!source->queue.count && !(source->flags & SOURCE_QUIET))
		fprintf(stderr, "%s: there are no requests in it\n", source->info.name);
	if (source->info.objects && source->flags & SOURCE_MANUAL)
		source->oracle = oracle_new(source->info.name);
	*opened = source;
	return 0;
}

int source_open_lines(struct lines *lines, unsigned int flags, struct source **opened, char *why)
{
	struct source *source = source_new(lines_name(lines), flags);

	source->lines = lines;
	return start(source, opened, why);
}

int source_open(const char *input, unsigned int flags, struct source **opened, char *why)
{
	struct workload *workload;
	struct source *source;
	struct lines *lines;

	if (!is_generated(input))
		return lines_open(input, &lines, why) ?:
							source_open_lines(lines, flags, opened, why);
	if (workload_open(input, &workload, why))
		return -EINVAL;
	source = source_new(input, flags);
	source->workload = workload;
	source->info.objects = workload->generator->objects;
	return start(source, opened, why);
}

int source_open_memory(const char *name, const void *bytes, size_t size, unsigned int flags,
		       struct source **opened, char *why)
{
	struct lines *lines;
	int error = lines_open_memory(name, bytes, size, &lines, why);

	return error ?: source_open_lines(lines, flags, opened, why);
}

static int read_through_oracle(struct source *source, const struct step **steps, char *why)
{
	int count;

	while (!(count = oracle_take(source->oracle, steps, QUEUE_STEPS)) &&
	       (!source->ended || source->queue.count)) {
		int error = fill(source, why);

		error = error ?: oracle_feed(source->oracle, &source->queue, source->ended, why);
		if (error)
			return error;
		source->queue.count = 0;
	}
	source->info.names = oracle_names(source->oracle);
	return count;
}

int source_read(struct source *source, const struct step **steps, char *why)
{
	int count;

	if (source->oracle)
		return read_through_oracle(source, steps, why);
	count = fill(source, why) ?: (int)source->queue.count;
	*steps = source->queue.items;
	source->queue.count = 0;
	return count;
}

int source_load(struct source *source, struct step **steps, size_t *count, char *why)
{
	steps_t all = { 0 };
	const struct step *some;
	int got;

	while ((got = source_read(source, &some, why)) > 0)
		steps_append(&all, some, got);
	if (got < 0) {
		free(all.items);
		return got;
	}
	*steps = all.items;
	*count = all.count;
	return 0;
}

const struct source_info *source_info(const struct source *source)
{
	return &source->info;
}

double source_progress(const struct source *source)
{
	if (source->workload)
		return (double)source->workload->made / (double)source->workload->count;
	return source->lines ? lines_progress(source->lines) : -1;
}

struct source *source_open_typed(const char *name)
{
	struct source *source = source_new(name, 0);

	source->info.script = source->ended = true;
	return source;
}
