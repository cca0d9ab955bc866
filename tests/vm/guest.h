/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests inside a guest share. Each starts with the module loaded and no file open. */
#ifndef ALLOCLAB_TESTS_GUEST_H
#define ALLOCLAB_TESTS_GUEST_H

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/test.h"

#define DEBUGFS	   "/sys/kernel/debug/alloclab/"
#define PARAMETERS "/sys/module/alloclab/parameters/"
#define KiB	   1024ULL
#define MiB	   (1024 * KiB)

/* An assertion for other threads and processes, where cmocka's do not work. It ends the program. */
#define require(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *condition);

/* A system call's result, or its errno made negative. */
static inline long outcome(long result)
{
	return result < 0 ? -errno : result;
}

#define assert_fails(call, error) assert_int_equal(-(call), error)

#define assert_holds(text, part)                                  \
	do {                                                      \
		const char *whole = text;                         \
		if (!strstr(whole, part))                         \
			fail_msg("no '%s' in:\n%s", part, whole); \
	} while (0)

/* ---- The guest (system.c) ---- */

int insert_module(const char *file, const char *parameters);
int remove_module(const char *name);
/* Loads alloclab.ko afresh. */
void reload(const char *parameters);

/* The text lasts until this thread's next call. NULL if the file cannot be read. */
__printf(1, 2) const char *read_file(const char *format, ...);
int write_file(const char *path, const char *text);
/* The number that follows `name` in a file. */
u64 read_number(const char *path, const char *name);
/* What the kernel has logged since the last call. */
const char *new_log(void);

void run_on(int cpu);
int set_online(int cpu, bool online);
/* fork(), with cmocka's signal handlers gone from the child. */
pid_t fork_child(void);
/* Returns the status as a shell gives it. */
int wait_for(pid_t child);

/* ---- The raw ioctls (client.c) ---- */

#define ALLOC(bytes) ((struct alloclab_request){ .op = ALLOCLAB_ALLOC, .size = (bytes) })
#define FREE(offset) ((struct alloclab_request){ .op = ALLOCLAB_FREE, .block = (offset) })
#define FREE_EARLIER(index) \
	((struct alloclab_request){ ALLOCLAB_FREE, ALLOCLAB_EARLIER, .block = (index) })

struct client_file {
	int fd; /* or the errno, made negative, of a call that failed */
	struct alloclab_ioc_arena arena;
};

int open_device(void);
struct client_file try_arena(unsigned long command, struct alloclab_ioc_arena arena);
struct client_file try_create(const char *spec, u64 size, u32 flags);
struct client_file create(const char *spec, u64 size, u32 flags);
struct client_file open_named(const char *name, u32 flags);
u8 *map_arena(const struct client_file *file, int protection);

long run_batch(int fd, const struct alloclab_request *requests, struct alloclab_result *results,
	       u32 count);
struct alloclab_result run_one(int fd, struct alloclab_request request);
/* Allocates `count` blocks, and returns how many it got. */
u64 allocate_many(int fd, u64 size, u64 count);
struct alloclab_stats stats_of(int fd);
bool is_sound(int fd);

static inline u64 reserved_bytes(void)
{
	return read_number(DEBUGFS "memory", "reserved_bytes");
}

#endif
