// SPDX-License-Identifier: GPL-2.0
/* Small files, read and written whole. */
#include "util/files.h"

#include <sys/stat.h>

#include "util/memory.h"
#include "util/outfile.h"

static int explain_errno(const char *path, char *why)
{
	int error = errno;

	return explain(why, -error, "%s: %s", path, strerror(error));
}

FILE *content_stream(struct content *content)
{
	return must(open_memstream(&content->bytes, &content->size));
}

int read_whole(const char *path, size_t limit, struct content *content, char *why)
{
	struct stat status;
	FILE *file;

	*content = (struct content){ 0 };
	if (stat(path, &status))
		return explain_errno(path, why);
	if (!S_ISREG(status.st_mode))
		return explain(why, -EINVAL, "%s: not a regular file", path);
	file = fopen(path, "r");
	if (!file)
		return explain_errno(path, why);
	outfile_protect(path);
	content->size = min_t(u64, status.st_size, limit);
	content->bytes = xcalloc(content->size + 1, 1);
	content->size = fread(content->bytes, 1, content->size, file);
	fclose(file);
	if ((u64)status.st_size > limit)
		return explain(why, -EFBIG, "%s: longer than the limit of %zu bytes", path, limit);
	return 0;
}

int make_parents(const char *path, char *why)
{
	char *part __free(free) = xstrdup(path);

	for (char *slash = part; *part && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(part, 0777) && !exists(part))
			return explain_errno(part, why);
		*slash = '/';
	}
	return 0;
}

int make_folders(const char *path, char *why)
{
	char *inside __free(free) = xasprintf("%s/", path);

	return make_parents(inside, why);
}

int write_whole(const char *path, const void *bytes, size_t size, char *why)
{
	struct outfile file;
	int error = make_parents(path, why) ?: outfile_open(&file, path, why);

	if (error)
		return error;
	fwrite(bytes, 1, size, file.stream);
	return outfile_commit(&file, why);
}

bool exists(const char *path)
{
	int before = errno;
	struct stat status;
	bool found = lstat(path, &status) == 0;

	errno = before;
	return found;
}

bool is_regular(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

bool same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
