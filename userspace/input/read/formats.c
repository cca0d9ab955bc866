// SPDX-License-Identifier: GPL-2.0
/* Tells the formats apart, and notices where two files have been joined into one. */
#include "input/read/reader.h"
#include "util/strings.h"

static const struct format *const formats[] = { &kmem_format, &mtrace_format, &script_format,
						&rep_format };

const struct format *format_of(const struct line *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i]->claims(line))
			return formats[i];
	return NULL;
}

int refuse_other_format(const struct source *source, const struct line *line, char *why)
{
	/* A lone number may open a .rep file, but it may be anything else too. */
	const struct format *other = isdigit((u8)*skip_blanks(line->text)) ? NULL : format_of(line);

	if (!other || other == source->format)
		return 0;
	return explain(why, -EINVAL,
		       "the file began in the %s format, but this line is in the %s format; "
		       "keep each in a file of its own",
		       source->format->name, other->name);
}

/* What glibc, tracefs and `trace-cmd report` write first. */
static bool opens_recording(const char *text)
{
	return !strcmp(text, "= Start") || starts_with(text, "# tracer: ") ||
	       starts_with(text, "cpus=");
}

int check_joined(struct source *source, const struct line *line, char *why)
{
	const struct recording *recording = &source->recording;

	/* A kernel event has a colon after its name, and may be from a task called `free`. */
	if (source->format == &kmem_format && !strstr(line->text, ": ") &&
	    refuse_other_format(source, line, why))
		return -EINVAL;
	if (!source->joined && opens_recording(line->text) &&
	    (recording->names.count || recording->waiting.count)) {
		source_note(source,
			    "a second recording starts here, and the figures mix it with the "
			    "first; keep each in a file of its own");
		source->joined = true;
	}
	return 0;
}
