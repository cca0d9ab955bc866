// SPDX-License-Identifier: GPL-2.0
/* A course's secret, and the seeds made from it. */
#include "base/random.h"
#include "course/lab/lab.h"
#include "plugin/student.h"
#include "util/encoding.h"
#include "util/files.h"

/* Saving it again in another editor must not change every grade. */
static int hash_secret(const char *path, const struct content *secret, u64 *key, char *why)
{
	int start = utf8_start(path, secret->bytes, secret->size, why);

	if (start < 0)
		return start;
	for (size_t i = start; i < secret->size; i++)
		if (!isspace((u8)secret->bytes[i]))
			*key = random_stir(*key, secret->bytes + i, 1);
	return *key ? 0 : explain(why, -EINVAL, "%s: the key is empty", path);
}

int lab_key(const char *path, u64 *key, char *why)
{
	struct content secret;
	int error;

	*key = 0;
	if (!path)
		return 0;
	error = read_whole(path, SOURCE_LIMIT, &secret, why);
	error = error ?: hash_secret(path, &secret, key, why);
	free(secret.bytes);
	return error;
}

/* One hash could be run backwards, from a seed that a student has worked out. A sum cannot. */
u64 lab_seed(u64 key, const char *name)
{
	u64 other = ~key;

	return random_stir(key, name, strlen(name)) +
	       random_stir(random_next(&other), name, strlen(name));
}
