// SPDX-License-Identifier: GPL-2.0
/* Puts the spool and the library where even a child that has dropped root can open them. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/record/environment.h"
#include "input/record/launch.h"
#include "util/child.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"

#define LIBRARY "record.so"
/* Only the pages that are written take any room. */
#define SPOOL_BYTES (1ULL << 40)
/* The loader splits LD_PRELOAD at the first two, and expands the third. */
#define LOADER_PUNCTUATION " :$"

static int no_space(const struct launch *launch, int error, char *why)
{
	return explain(why, -error, "cannot keep the recording in %s: %s; make room, or set TMPDIR",
		       launch->scratch.folder, strerror(error));
}

/* Returns an errno value. */
static int map_header(struct launch *launch)
{
	size_t page = getpagesize();
	pthread_mutexattr_t attributes;
	struct rlimit limit;
	void *header;
	u64 size;

	getrlimit(RLIMIT_FSIZE, &limit);
	size = min_t(u64, SPOOL_BYTES, limit.rlim_cur);
	if (size < page)
		return EFBIG;
	while (ftruncate(launch->file, size) && size >= 2 * page)
		size /= 2;
	errno = posix_fallocate(launch->file, 0, page);
	if (errno)
		return errno;
	header = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, launch->file, 0);
	if (header == MAP_FAILED)
		return errno;
	launch->header = header;
	*launch->header =
		(struct spool_header){ .size = size, .next = page, .tickets = COMMAND_TICKET };
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	errno = pthread_mutex_init(&launch->header->recorder, &attributes);
	return errno ?: pthread_mutex_lock(&launch->header->recorder);
}

/* Root's children may become anyone. Then the spool is open to all who are told its secret name. */
static int make_spool(struct launch *launch, char *why)
{
	unsigned long long secret[2];
	int error;

	if (getentropy(secret, sizeof(secret)))
		return explain(why, -EIO, "cannot get random bytes: %s", strerror(errno));
	launch->spool = xasprintf("%s/%llu%llu", launch->scratch.folder, secret[0], secret[1]);
	launch->file = open(launch->spool, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	error = launch->file < 0 ? errno : map_header(launch);
	if (error)
		return no_space(launch, error, why);
	if (!geteuid()) {
		fchmod(launch->file, 0666);
		chmod(launch->scratch.folder, 0711);
	}
	return 0;
}

static bool anyone_can_read(const char *path)
{
	char *slash, *part __free(free) = xstrdup(path);
	struct stat status;
	bool can = !stat(part, &status) && status.st_mode & S_IROTH;

	while (can && (slash = strrchr(part, '/')) && slash > part) {
		*slash = '\0';
		can = !stat(part, &status) && status.st_mode & S_IXOTH;
	}
	return can;
}

static bool is_loadable(const char *library)
{
	return !strpbrk(library, LOADER_PUNCTUATION) && (geteuid() || anyone_can_read(library));
}

/* Makes a copy in `folder` the launch's library, if it can be loaded from there. */
static bool copy_library(struct launch *launch, const char *folder)
{
	char *copy = xasprintf("%s/" LIBRARY, folder), why[ALLOCLAB_MESSAGE_MAX];
	struct content content __free(content) = { 0 };
	/* X_OK is refused on a file system that is mounted noexec. */
	bool done = !read_whole(launch->library, SIZE_MAX / 2, &content, why) &&
		    !write_whole(copy, content.bytes, content.size, why) && !chmod(copy, 0755) &&
		    !access(copy, X_OK) && is_loadable(copy);

	free(done ? launch->library : copy);
	if (done)
		launch->library = copy;
	return done;
}

static int place_library(struct launch *launch, char *why)
{
	launch->library = project_path("build/" LIBRARY);
	if (access(launch->library, R_OK))
		return explain(why, -ENOENT, "%s: %s", launch->library, strerror(errno));
	if (is_loadable(launch->library) || copy_library(launch, launch->scratch.folder))
		return 0;
	if (!scratch_open(&launch->elsewhere, "/tmp/alloclab-", why) &&
	    !chmod(launch->elsewhere.folder, 0711))
		copy_library(launch, launch->elsewhere.folder);
	if (!strpbrk(launch->library, LOADER_PUNCTUATION))
		return 0;
	return explain(
		why, -EINVAL,
		"the loader cannot preload %s, whose path holds a space, a colon or a $, and "
		"no copy can be run from TMPDIR or /tmp",
		launch->library);
}

int launch_open(struct launch *launch, char *why)
{
	int error;

	*launch = (struct launch){ .file = -1 };
	error = scratch_open(&launch->scratch, NULL, why);
	error = error ?: make_spool(launch, why);
	return error ?: place_library(launch, why);
}

int launch_run(struct launch *launch, char *const *command, pid_t *pid, int *status, char *why)
{
	const struct preload preload = { launch->library, launch->spool };
	char **ours = environ;
	char **buffer __free(free) = xcalloc(environment_size(ours, &preload), sizeof(*buffer));
	int error;

	environ = environment_add(ours, &preload, COMMAND_TICKET, buffer);
	error = child_run(command, STDOUT_FILENO, pid, status, why);
	environ = ours;
	return error;
}

int launch_check(const struct launch *launch, char *why)
{
	const struct spool_header *header = launch->header;

	if (header->full)
		return no_space(launch, header->next > header->size ? EFBIG : ENOSPC, why);
	return 0;
}

void launch_close(struct launch *launch)
{
	if (launch->header) {
		launch->header->closed = true;
		pthread_mutex_unlock(&launch->header->recorder);
		munmap(launch->header, getpagesize());
	}
	if (launch->file >= 0)
		close(launch->file);
	scratch_close(&launch->elsewhere);
	scratch_close(&launch->scratch);
	free(launch->library);
	free(launch->spool);
}
