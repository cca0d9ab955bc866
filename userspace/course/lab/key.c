// SPDX-License-Identifier: GPL-2.0
/* A course's secret, and the seeds made from it. */
#include "base/random.h"
#include "course/lab/lab.h"
#include "plugin/student.h"
#include "util/encoding.h"

/* Saving the secret again in another editor must not change every grade. */
int lab_key(const char *path, u64 *key, char *why)
{
	struct content secret __free(content) = { 0 };
	int start;

	*key = 0;
	if (!path)
		return 0;
	start = read_whole(path, SOURCE_LIMIT, &secret, why);
	start = start ?: utf8_start(path, secret.bytes, secret.size, why);
	if (start < 0)
		return start;
	for (size_t i = start; i < secret.size; i++)
		if (!isspace((u8)secret.bytes[i]))
			*key = random_stir(*key, secret.bytes + i, 1);
	return *key ? 0 : explain(why, -EINVAL, "%s: the key is empty", path);
}

/* One hash could be run backwards, from a seed that a student has worked out. A sum cannot. */
u64 lab_seed(u64 key, const char *name)
{
	u64 other = ~key;

	return random_stir(key, name, strlen(name)) +
	       random_stir(random_next(&other), name, strlen(name));
}
