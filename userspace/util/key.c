// SPDX-License-Identifier: GPL-2.0
/* Turns a key file into a seed. */
#include "core/text.h"
#include "util/key.h"

#define KEY_MAX_BYTES 65536

int key_read(const char *path, u64 *key, char *why)
{
	u8 bytes[KEY_MAX_BYTES + 1];
	FILE *file = fopen(path, "rb");
	size_t length = file ? fread(bytes, 1, sizeof(bytes), file) : 0;
	int error = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (error)
		return explain(why, -error, "%s: cannot read the key: %s", path, strerror(error));
	if (length > KEY_MAX_BYTES)
		return explain(why, -EFBIG, "%s: a key has at most 64K bytes", path);

	*key = 0;
	for (size_t i = length >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3) ? 3 : 0; i < length; i++)
		if (!isspace(bytes[i]))
			*key = random_stir(*key, &bytes[i], 1);
	if (!*key)
		return explain(why, -EINVAL, "%s: the key is empty; put a long secret in it", path);
	return 0;
}
