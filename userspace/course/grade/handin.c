// SPDX-License-Identifier: GPL-2.0
/*
 * Looks through a submission, and the archives in it, for each file that the lab asks for. The
 * closest name wins, then the shallowest path, then the first in the alphabet; so the choice does
 * not depend on the order of an archive. Any doubt is flagged.
 */
#include "course/grade/handin.h"
#include "plugin/student.h"
#include "util/strings.h"

/* A zip in a zip is common enough. */
#define MAX_NESTING 2

struct search {
	struct handin *handin;
	const char *prefix; /* the path of the archive that is being read */
	int nesting;
};

void handin_flag(struct handin *handin, const char *flag, const char *format, ...)
{
	const char *earlier = json_string_value(json_object_get(handin->flags, flag));
	char note[ALLOCLAB_MESSAGE_MAX];
	int length = earlier ? snprintf(note, sizeof(note), "%s; ", earlier) : 0;
	va_list args;

	va_start(args, format);
	if (length < (int)sizeof(note))
		vsnprintf(note + length, sizeof(note) - length, format, args);
	va_end(args);
	make_printable(note);
	json_object_set_new(handin->flags, flag, json_from_bytes(note));
}

static int depth_of(const char *path)
{
	int depth = 0;

	while ((path = strchr(path + 1, '/')))
		depth++;
	return depth;
}

static bool is_better(const struct chosen *one, const struct chosen *other)
{
	if (one->likeness != other->likeness)
		return one->likeness > other->likeness;
	return (depth_of(one->path) - depth_of(other->path) ?: strcmp(one->path, other->path)) < 0;
}

static void chosen_free(struct chosen *chosen)
{
	free(chosen->path);
	free(chosen->content.bytes);
	free(chosen->other_path);
}

/* Keeps the better of the two in *best, and frees the other. */
static void keep_better(struct chosen *best, struct chosen candidate)
{
	struct chosen loser = candidate;
	bool differs;

	if (is_better(&candidate, best)) {
		loser = *best;
		*best = candidate;
	}
	/* Beside a file of the right name, another of the same kind is only a test or a helper. */
	if (loser.likeness >= min_t(u64, best->likeness, LIKE_RENAMED)) {
		differs = loser.content.size != best->content.size ||
			  memcmp(loser.content.bytes, best->content.bytes, loser.content.size);
		if (!best->other_path && (differs || loser.other_path))
			best->other_path = xstrdup(differs ? loser.path : loser.other_path);
	}
	chosen_free(&loser);
}

static int consider(const struct entry *entry, void *arg, char *why)
{
	const struct search *search = arg;
	struct handin *handin = search->handin;
	bool is_archive = archive_stem(base_name(entry->path));
	struct chosen candidate = { 0 };
	size_t file;
	int error;

	candidate.likeness = name_likeness(handin->lab, base_name(entry->path), &file);
	if (S_ISDIR(entry->mode) || (!is_archive && !candidate.likeness))
		return 0;
	candidate.path =
		xasprintf("%s%s%s", search->prefix, search->nesting ? "/" : "", entry->path);
	error = entry_read(entry, is_archive ? ARCHIVE_LIMIT : SOURCE_LIMIT, &candidate.content,
			   why);
	if (!error && !is_archive) {
		keep_better(&handin->files[file], candidate);
		return 0;
	}
	if (!error && search->nesting == MAX_NESTING)
		error = explain(why, -ELOOP, "it is inside %d other archives", MAX_NESTING);
	if (!error)
		error = walk_archive_bytes(
			&candidate.content, consider,
			&(struct search){ handin, candidate.path, search->nesting + 1 }, why);
	if (error)
		handin_flag(handin, "unreadable", "%s was not read: %s", candidate.path, why);
	chosen_free(&candidate);
	return 0;
}

void handin_gather(struct handin *handin, const struct lab *lab,
		   const struct submission *submission)
{
	char why[ALLOCLAB_MESSAGE_MAX];

	*handin = (struct handin){ lab, xcalloc(lab->file_count, sizeof(*handin->files)),
				   must(json_object()) };
	for (size_t i = 0; i < submission->items.count; i++) {
		const struct item *item = &submission->items.items[i];

		if (item->read_error)
			handin_flag(handin, "unreadable", "%s was not read: %s", item->path,
				    item->read_error);
		else
			consider(&(struct entry){ item->path, item->mode, item->disk },
				 &(struct search){ handin, "" }, why);
	}
	for (size_t i = 0; i < lab->file_count; i++) {
		const struct chosen *chosen = &handin->files[i];

		if (!chosen->path)
			handin_flag(handin, "missing", "there is no %s", lab->files[i]);
		else if (chosen->other_path)
			handin_flag(handin, "ambiguous", "graded %s, not %s, which differs",
				    chosen->path, chosen->other_path);
	}
}

void handin_free(struct handin *handin)
{
	for (size_t i = 0; handin->lab->files[i]; i++)
		chosen_free(&handin->files[i]);
	free(handin->files);
	json_decref(handin->flags);
}
