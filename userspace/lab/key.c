// SPDX-License-Identifier: GPL-2.0
/* A course's secret, and the seeds made from it. */
#include "core/random.h"
#include "lab/lab.h"
#include "lab/student.h"
#include "util/files.h"

int lab_key(const char *path, u64 *key, char *why)
{
	struct content secret = { 0 };
	int error = path ? read_whole(path, SOURCE_LIMIT, &secret, why) : 0;
	size_t from = 0;

	*key = 0;
	if (path && !error) {
		/* Saving it again in another editor must not change every grade. */
		if (!strncmp(secret.bytes, "\xef\xbb\xbf", 3))
			from = 3;
		for (size_t i = from; i < secret.size; i++)
			if (!isspace((u8)secret.bytes[i]))
				*key = random_stir(*key, secret.bytes + i, 1);
		if (!*key)
			error = explain(why, -EINVAL, "%s: the key is empty", path);
	}
	free(secret.bytes);
	return error;
}

/* Stirring can be run backwards from a seed that a student has worked out. A sum of two cannot. */
u64 lab_seed(u64 key, const char *name)
{
	u64 other = ~key;

	return random_stir(key, name, strlen(name)) +
	       random_stir(random_next(&other), name, strlen(name));
}
