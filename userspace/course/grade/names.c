// SPDX-License-Identifier: GPL-2.0
/* Matches a file's name with those that a lab asks for. */
#include "course/grade/names.h"
#include "util/strings.h"

/* Where the stem of `wanted` stands in `name` as a word of its own, or NULL. */
static const char *find_stem(const char *name, const char *wanted)
{
	size_t length = strcspn(wanted, ".");

	for (const char *at = name; *at; at++)
		if (!strncasecmp(at, wanted, length) && !isalpha((u8)at[length]) &&
		    (at == name || !isalnum((u8)at[-1])))
			return at;
	return NULL;
}

/* Windows and mail programs add .txt. */
static bool has_ending_of(const char *name, const char *wanted)
{
	const char *ending = strrchr(wanted, '.') ?: "";
	size_t length = strlen(name);

	if (length > strlen(".txt") && !strcasecmp(name + length - strlen(".txt"), ".txt") &&
	    strcmp(ending, ".txt"))
		length -= strlen(".txt");
	return length > strlen(ending) &&
	       !strncasecmp(name + length - strlen(ending), ending, strlen(ending));
}

enum likeness name_likeness(const struct lab *lab, const char *name, size_t *file)
{
	enum likeness best = LIKE_NOTHING;

	for (const char **given = lab->given; *given; given++)
		if (!strcmp(name, base_name(*given)))
			return LIKE_NOTHING;
	for (size_t i = 0; lab->files[i]; i++) {
		const char *wanted = lab->files[i];
		enum likeness likeness = LIKE_NOTHING;

		if (!strcasecmp(name, wanted))
			likeness = LIKE_SAME;
		else if (has_ending_of(name, wanted) && find_stem(name, wanted))
			likeness = LIKE_RENAMED;
		else if (has_ending_of(name, wanted) && lab->file_count == 1)
			likeness = LIKE_KIND;
		/* `queue_test (1).c` is like queue.c too, but more like the longer name. */
		if (likeness > best ||
		    (likeness && likeness == best && strlen(wanted) > strlen(lab->files[*file]))) {
			best = likeness;
			*file = i;
		}
	}
	return best;
}

size_t name_owner(const struct lab *lab, const char *name)
{
	size_t file, length;
	enum likeness likeness = name_likeness(lab, name, &file);

	if (likeness == LIKE_KIND)
		return strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name);
	length = likeness == LIKE_RENAMED ? find_stem(name, lab->files[file]) - name : 0;
	while (length && strchr(" -_.", name[length - 1]))
		length--;
	return length;
}
