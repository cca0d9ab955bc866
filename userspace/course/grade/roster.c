// SPDX-License-Identifier: GPL-2.0
/* Lists a class's files, and reads each student's id from the top of their paths. */
#include "course/grade/roster.h"
#include "course/grade/names.h"
#include "course/grade/output.h"
#include "plugin/student.h"
#include "util/strings.h"

#define ID_LIMIT 200

struct listing {
	const struct lab *lab;
	const struct grade_options *options;
	const char *scratch;
	VECTOR(struct item) items;
	char *output; /* the path of the latest folder of marks in the listing, with a slash */
};

static bool may_matter(const struct lab *lab, const char *path)
{
	size_t file;

	return archive_stem(base_name(path)) || name_likeness(lab, base_name(path), &file);
}

/* Copies a member of the class's archive to a numbered file, so that it is read only once. */
static int extract(struct listing *listing, const struct entry *entry, struct item *item, char *why)
{
	size_t limit = archive_stem(entry->path) ? ARCHIVE_LIMIT : SOURCE_LIMIT;
	struct content content __free(content) = { 0 };

	item->disk = xasprintf("%s/item-%zu", listing->scratch, listing->items.count);
	if (!entry_read(entry, limit, &content, why))
		return write_whole(item->disk, content.bytes, content.size, why);
	item->read_error = xstrdup(why);
	return 0;
}

static bool holds_marks(const struct listing *listing, const struct entry *entry)
{
	const char *chosen = listing->options->output;

	return S_ISDIR(entry->mode) && entry->disk &&
	       ((chosen && same_file(entry->disk, chosen)) || is_default_output(entry->disk));
}

static int list_entry(const struct entry *entry, void *arg, char *why)
{
	struct listing *listing = arg;
	struct item *item;

	if (listing->output && starts_with(entry->path, listing->output))
		return 0;
	if (holds_marks(listing, entry)) {
		free(listing->output);
		listing->output = xasprintf("%s/", entry->path);
		return 0;
	}
	item = vector_push(&listing->items);
	*item = (struct item){ xstrdup(entry->path), entry->mode };
	if (!entry->mode)
		item->read_error = xstrdup("the folder cannot be read");
	if (S_ISDIR(entry->mode) || !may_matter(listing->lab, entry->path))
		return 0;
	if (entry->archive)
		return extract(listing, entry, item, why);
	item->disk = xstrdup(entry->disk);
	return 0;
}

static int list_source(struct listing *listing, const char *path, char *why)
{
	char cause[ALLOCLAB_MESSAGE_MAX];
	struct stat status;
	int error;

	if (stat(path, &status))
		return explain(why, -ENOENT, "%s: %s", path, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return walk_folder(path, list_entry, listing, why);
	if (listing->options->one)
		return list_entry(&(struct entry){ base_name(path), status.st_mode, path }, listing,
				  why);
	error = walk_archive_file(path, list_entry, listing, cause);
	if (error)
		explain_why(why, "%s: cannot be read as an archive of submissions: %s", path,
			    cause);
	return error;
}

/*
 * Zipping a class's folder puts that folder around all the students. One folder at the top is such
 * a wrapper, and not the only student, if several things in it hold work, or the archive is named
 * after it; but never if the lab's own file lies right in it. Returns its length, with the slash.
 */
static size_t wrapper_length(const struct listing *listing, const char *source)
{
	const char *top = listing->items.items[0].path, *first = NULL;
	size_t length = strcspn(top, "/"), file;
	bool wraps = archive_stem(base_name(source)) == length &&
		     !strncmp(base_name(source), top, length);

	for (size_t i = 0; i < listing->items.count; i++) {
		const struct item *item = &listing->items.items[i];
		const char *inner = item->path + length + 1;

		if (strcspn(item->path, "/") != length || strncmp(item->path, top, length) ||
		    (!item->path[length] && !S_ISDIR(item->mode)))
			return 0;
		if (!item->disk)
			continue;
		if (!strchr(inner, '/') && name_likeness(listing->lab, inner, &file) == LIKE_SAME)
			return 0;
		first = first ?: inner;
		wraps |= strncmp(first, inner, strcspn(first, "/") + 1) != 0;
	}
	return wraps ? length + 1 : 0;
}

/* The length of the id that starts a path; 0 if it is nobody's. */
static size_t id_length(const struct lab *lab, const char *path, mode_t mode)
{
	if (strchr(path, '/') || !S_ISREG(mode))
		return strcspn(path, "/");
	return archive_stem(path) ?: name_owner(lab, path);
}

static struct submission *find_or_add_student(struct roster *roster, json_t *places,
					      const char *name, size_t length)
{
	char *id __free(free) = must(strndup(name, min_t(u64, length, ID_LIMIT)));

	make_printable(id);
	if (!json_object_get(places, id)) {
		json_object_set_new_nocheck(places, id, json_integer(roster->students.count));
		*vector_push(&roster->students) = (struct submission){ xstrdup(id) };
	}
	return &roster->students.items[json_integer_value(json_object_get(places, id))];
}

static void item_free(struct item *item)
{
	free(item->path);
	free(item->disk);
	free(item->read_error);
}

static int by_id(const void *one, const void *other)
{
	return strcmp(((const struct submission *)one)->id, ((const struct submission *)other)->id);
}

/* Moves each item to its owner, or frees it. */
static void assign_items(struct roster *roster, struct listing *listing, const char *source)
{
	const struct grade_options *options = listing->options;
	size_t skip = !options->one && listing->items.count ? wrapper_length(listing, source) : 0;
	json_auto_t *places = must(json_object());

	if (options->one)
		*vector_push(&roster->students) = (struct submission){ xstrdup("submission") };
	for (size_t i = 0; i < listing->items.count; i++) {
		struct item *item = &listing->items.items[i];
		const char *path = item->path + min(skip, strlen(item->path));
		size_t length = id_length(listing->lab, path, item->mode);
		struct submission *owner = options->one ? roster->students.items : NULL;

		if (!owner && length)
			owner = find_or_add_student(roster, places, path, length);
		memmove(item->path, path, strlen(path) + 1);
		make_printable(item->path);
		if (!owner && *item->path)
			fprintf(stderr, "%s: passed over %s, which names no student\n", source,
				item->path);
		if (owner && (item->disk || item->read_error))
			*vector_push(&owner->items) = *item;
		else
			item_free(item);
	}
	listing->items.count = 0;
}

static int check_is_class(const struct listing *listing, const char *source, char *why)
{
	for (size_t i = 0, file; !listing->options->one && i < listing->items.count; i++) {
		const struct item *item = &listing->items.items[i];

		if (item->disk && !strchr(item->path, '/') &&
		    name_likeness(listing->lab, item->path, &file) == LIKE_SAME)
			return explain(
				why, -EINVAL,
				"%s holds %s itself, where each student's folder or zip should be; to grade it as one submission, add --one",
				source, item->path);
	}
	return 0;
}

int roster_read(struct roster *roster, const struct lab *lab, const struct grade_options *options,
		const char *scratch, char *why)
{
	struct listing listing = { lab, options, scratch };
	const char *path = options->submissions;
	int error = list_source(&listing, path, why) ?: check_is_class(&listing, path, why);

	*roster = (struct roster){ 0 };
	if (!error)
		assign_items(roster, &listing, path);
	if (!error && !roster->students.count)
		error = explain(
			why, -ENOENT,
			"%s holds no submissions; each is a folder or a zip, named by a student's id",
			path);
	if (!error)
		qsort(roster->students.items, roster->students.count, sizeof(struct submission),
		      by_id);
	for (size_t i = 0; i < listing.items.count; i++)
		item_free(&listing.items.items[i]);
	free(listing.items.items);
	free(listing.output);
	return error;
}

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < roster->students.count; i++) {
		struct submission *submission = &roster->students.items[i];

		for (size_t n = 0; n < submission->items.count; n++)
			item_free(&submission->items.items[n]);
		free(submission->items.items);
		free(submission->id);
	}
	free(roster->students.items);
}
