// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a process's mtrace lines through a shared mapping of its spool file.
 *
 * So nothing is ever buffered: the log survives _exit(), exec, a crash and SIGKILL. And no file
 * stays open, so the program may close or reuse any descriptor.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/preload/log.h"
#include "record/spool.h"

#define FIRST_WINDOW (64UL << 10)
#define LAST_WINDOW  (1UL << 20)
#define NAME_BYTES   128
#define LINE_ROOM    512 /* any line, and SPOOL_STOPPED after it */

/* This lives in a page that the kernel zeroes in a child, which thus starts a log of its own. */
struct log {
	pthread_mutex_t lock;
	char *window;
	size_t size;
	char *next;
	bool stopped;
};

static struct log *own;
static char folder[PATH_MAX];
/* A signal handler, or the allocator underneath, may call malloc() while we are in it. */
static __thread bool inside __attribute__((tls_model("initial-exec")));

static void put(const char *text)
{
	own->next = mempcpy(own->next, text, strlen(text));
}

static void put_name(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	for (size_t i = 0; name[i] && i < NAME_BYTES; i++)
		*own->next++ = (unsigned char)name[i] < ' ' ? '?' : name[i];
}

static void put_hex(uint64_t number)
{
	put("0x");
	for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
		*own->next++ = "0123456789abcdef"[number >> shift & 15];
}

/* Maps `size` more bytes at the end of the file, and says where they start in it. */
static char *extend_file(size_t size, off_t *start)
{
	static char path[PATH_MAX + 16];
	char *window = MAP_FAILED;
	int file, cancel;

	snprintf(path, sizeof(path), "%s/%d", folder, (int)getpid());
	/* A thread that was cancelled in open() would die holding the lock. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (file >= 0) {
		*start = lseek(file, 0, SEEK_END);
		/* Without this, a full disk would be a SIGBUS in the program. */
		if (!posix_fallocate(file, *start, size))
			window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, *start);
		close(file);
	}
	pthread_setcancelstate(cancel, NULL);
	return window == MAP_FAILED ? NULL : window;
}

static void next_window(void)
{
	size_t size = !own->window ? FIRST_WINDOW : own->size << (own->size < LAST_WINDOW);
	bool first = !own->window;
	int saved_errno = errno;
	off_t start = 0;
	char *window = extend_file(size, &start);

	if (!window && !first)
		put(SPOOL_STOPPED "\n");
	if (!first)
		munmap(own->window, own->size);
	errno = saved_errno;
	own->stopped = !window;
	if (!window)
		return;
	own->window = own->next = window;
	own->size = size;
	put("\n");
	if (first) {
		put(start ? "= Exec\n" SPOOL_PROGRAM : "= Start\n" SPOOL_PROGRAM);
		put_name(program_invocation_name ?: "");
		put("\n");
	}
}

static bool has_room(void)
{
	if (!own->stopped && (!own->window || own->window + own->size - own->next < LINE_ROOM))
		next_window();
	return !own->stopped;
}

/* dladdr() would give symbols too, but it takes the loader's lock, and so could deadlock. */
void log_write(const void *caller, char sign, const void *block, size_t size)
{
	struct dl_find_object found;

	if (!has_room())
		return;
	if (!_dl_find_object((void *)caller, &found)) {
		const struct link_map *object = found.dlfo_link_map;

		put("@ ");
		put_name(*object->l_name ? object->l_name : program_invocation_name ?: "");
		put(":[");
		put_hex((uintptr_t)caller - object->l_addr);
		put("] ");
	}
	put((char[]){ sign, ' ', '\0' });
	if (block)
		put_hex((uintptr_t)block);
	else
		put("(nil)");
	if (sign != '-' && sign != '<') {
		put(" ");
		put_hex(size);
	}
	put("\n");
}

/* Runs at the first allocation or as the library loads, whichever is first: before any thread. */
static void start(void)
{
	const char *named = getenv(SPOOL_VARIABLE);
	int saved_errno = errno;
	void *page;

	if (!named || strlen(named) >= sizeof(folder))
		return;
	memcpy(folder, named, strlen(named) + 1);
	page = mmap(NULL, sizeof(*own), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page != MAP_FAILED && !madvise(page, sizeof(*own), MADV_WIPEONFORK))
		own = page;
	errno = saved_errno;
}

bool log_enter(void)
{
	if (!folder[0])
		start();
	if (!own || inside)
		return false;
	inside = true;
	pthread_mutex_lock(&own->lock);
	return true;
}

void log_leave(void)
{
	pthread_mutex_unlock(&own->lock);
	inside = false;
}

/* A program that never allocates still gets a log, which tells it from one we could not enter. */
__attribute__((constructor)) static void open_log(void)
{
	if (log_enter()) {
		has_room();
		log_leave();
	}
}
