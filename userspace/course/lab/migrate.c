// SPDX-License-Identifier: GPL-2.0
/* Turns the earlier paths of the project's files into today's, as a lab is read. */
#include "course/lab/migrate.h"

#include "course/lab/lab.h"
#include "util/paths.h"

/* The first that matches is used. */
static const struct {
	const char *from, *to;
} moves[] = {
	{ "userspace/lab/kit/guest.sh", "userspace/course/lab/guest.sh" },
	{ "userspace/lab/kit/", "userspace/plugin/kit/" },
	{ OLD_LABS "/", LABS "/" },
};

char *migrate_path(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(moves); i++) {
		const char *at = strstr(path, moves[i].from);

		if (at)
			return xasprintf("%.*s%s%s", (int)(at - path), path, moves[i].to,
					 at + strlen(moves[i].from));
	}
	return xstrdup(path);
}

void migrate_lab_data(json_t *json, const char *folder)
{
	const char *name = json_string_value(json), *key;
	json_t *member;
	size_t i;

	json_array_foreach(json, i, member)
		migrate_lab_data(member, folder);
	json_object_foreach(json, key, member)
		migrate_lab_data(member, folder);
	if (name) {
		char *own __free(free) = xasprintf("%s/%s", folder, name);
		char *moved __free(free) = migrate_path(name);
		char *shipped __free(free) = project_path("%s", moved);

		if (strcmp(name, moved) && !exists(own) && exists(shipped))
			json_string_set(json, moved);
	}
}
