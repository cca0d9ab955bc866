// SPDX-License-Identifier: GPL-2.0
/* Writes a process's mtrace lines into its chunks of the spool. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "input/record/preload/chunk.h"
#include "input/record/preload/log.h"
#include "input/read/mtrace.h"

#define REQUEST_BYTES 512 /* for all the lines of any one request */

/* This lives in a page that the kernel zeroes in a child, which thus starts a log of its own. */
struct log {
	pthread_mutex_t lock;
	struct chunk *first; /* stays mapped */
	struct chunk *latest;
	unsigned int threads;
	unsigned int last_thread; /* the one that wrote the latest line */
	bool stopped;
};

static struct log *own;
static unsigned int gaps;
/* A thread's number, and the log in which it has that one. */
static THREAD_LOCAL unsigned int thread;
static THREAD_LOCAL const struct chunk *numbered_in;

#define put(at, literal) ((char *)__builtin_mempcpy(at, literal, sizeof(literal) - 1))

static char *put_name(char *at, const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	for (size_t i = 0; name[i] && i < SPOOL_NAME_BYTES; i++)
		*at++ = (unsigned char)name[i] < ' ' ? '?' : name[i];
	return at;
}

static char *put_hex(char *at, uint64_t number)
{
	at = put(at, "0x");
	for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
		*at++ = "0123456789abcdef"[number >> shift & 15];
	return at;
}

static char *put_decimal(char *at, unsigned int number)
{
	if (number >= 10)
		at = put_decimal(at, number / 10);
	*at = (char)('0' + number % 10);
	return at + 1;
}

/* dladdr() would give symbols too, but it takes the loader's lock, and so could deadlock. */
static char *put_caller(char *at, const void *caller)
{
	struct dl_find_object found;
	const struct link_map *object;

	if (_dl_find_object((void *)caller, &found))
		return at;
	object = found.dlfo_link_map;
	at = put_name(put(at, "@ "), *object->l_name ? object->l_name : own->first->program);
	at = put_hex(put(at, ":["), (uintptr_t)caller - object->l_addr);
	return put(at, "] ");
}

/* `sign` is mtrace's: + - < > or !. */
static char *put_line(char *at, const void *caller, char sign, const void *block, size_t size)
{
	at = put_caller(at, caller);
	*at++ = sign;
	*at++ = ' ';
	at = block ? put_hex(at, (uintptr_t)block) : put(at, "(nil)");
	if (sign != '-' && sign != '<')
		at = put_hex(put(at, " "), size);
	return put(at, "\n");
}

static uint64_t peak_resident(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_SELF, &usage) ? 0 : (uint64_t)usage.ru_maxrss << 10;
}

static void stop(void)
{
	own->stopped = true;
	if (spool_is_open())
		__atomic_or_fetch(own->first ? &own->first->gaps : &spool->gaps, GAP_ADDRESS_SPACE,
				  __ATOMIC_RELAXED);
}

static void open_first(uint64_t ticket)
{
	struct chunk *first = chunk_map(getpagesize(), NULL);

	if (!first)
		return stop();
	first->log = first->offset;
	first->ticket = ticket;
	first->pid = getpid();
	first->gaps = gaps;
	first->first_resident = peak_resident();
	put_name(first->program, program_invocation_name ?: "");
	chunk_publish(first, CHUNK_FIRST);
	numbered_in = own->first = own->latest = first;
	thread = own->threads = own->last_thread = 1;
}

static void open_next(void)
{
	struct chunk *full = own->latest;
	size_t page = getpagesize(), size = full->size;

	/* First, since the program may be at the limit of its address space. */
	if (size > page)
		munmap((char *)full + page, size - page);
	own->latest = chunk_map(size < SPOOL_LARGEST_CHUNK ? 2 * size : size, full);
	if (full != own->first)
		munmap(full, page);
	if (!own->latest)
		return stop();
	own->latest->log = own->first->log;
	chunk_publish(own->latest, CHUNK_MORE);
	own->first->last_resident = peak_resident();
}

/* Returns where the request's lines go, or NULL. */
static char *begin_request(void)
{
	char *at;

	if (!own->stopped && !own->first)
		open_first(0);
	if (!own->stopped &&
	    own->latest->size - own->latest->used < sizeof(struct chunk) + REQUEST_BYTES)
		open_next();
	if (own->stopped)
		return NULL;
	at = own->latest->text + own->latest->used;
	if (numbered_in != own->first) {
		numbered_in = own->first;
		thread = ++own->threads;
	}
	if (own->last_thread == thread)
		return at;
	own->last_thread = thread;
	return put(put_decimal(put(at, "= " MARK_THREAD " "), thread), "\n");
}

static void end_request(const char *end)
{
	__atomic_store_n(&own->latest->used, end - own->latest->text, __ATOMIC_RELEASE);
	own->latest->requests++;
}

void log_call(const struct call *call)
{
	char *at = begin_request();

	if (!at)
		return;
	if (call->align > 1 && call->to) {
		/* memalign() takes any number, and rounds it up to a power of two. */
		at = put_hex(put(at, "= " MARK_ALIGN " "),
			     2UL << (63 - __builtin_clzl(call->align - 1)));
		at = put(at, "\n");
	}
	if (!call->from)
		at = put_line(at, call->caller, '+', call->to, call->size);
	else if (!call->to)
		at = put_line(at, call->caller, call->size ? '!' : '-', call->from, call->size);
	else
		at = put_line(put_line(at, call->caller, '<', call->from, 0), call->caller, '>',
			      call->to, call->size);
	end_request(at);
}

void log_free(const void *caller, const void *block)
{
	char *at = begin_request();

	if (at)
		end_request(put_line(at, caller, '-', block, 0));
}

void log_lock(void)
{
	pthread_mutex_lock(&own->lock);
}

void log_unlock(void)
{
	pthread_mutex_unlock(&own->lock);
}

void log_gap(unsigned int gap)
{
	__atomic_or_fetch(&gaps, gap, __ATOMIC_RELAXED);
	if (own && own->first)
		__atomic_or_fetch(&own->first->gaps, gap, __ATOMIC_RELAXED);
}

uint64_t log_id(void)
{
	return own && own->first && own->first->pid == getpid() ? own->first->log : 0;
}

void log_finish(bool exiting)
{
	if (log_id()) {
		own->first->last_resident = peak_resident();
		own->first->ended = exiting;
	}
}

/* A parent may end before its child has run at all. The recorder must still wait for the child. */
static void before_fork(void)
{
	__atomic_add_fetch(&spool->forking, 1, __ATOMIC_SEQ_CST);
}

static void in_child(void)
{
	if (!own->stopped && !own->first)
		open_first(0);
	__atomic_sub_fetch(&spool->forking, 1, __ATOMIC_SEQ_CST);
}

void log_start(uint64_t ticket)
{
	void *page = mmap(NULL, sizeof(*own), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (page == MAP_FAILED || madvise(page, sizeof(*own), MADV_WIPEONFORK)) {
		spool = NULL;
		return;
	}
	own = page;
	open_first(ticket);
	pthread_atfork(before_fork, NULL, in_child);
}
