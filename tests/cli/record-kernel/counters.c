// SPDX-License-Identifier: GPL-2.0
/*
 * counters slab|pages WORK...: does each work in a guest, and prints by how many live objects or
 * pages the kernel's own counters grew. In a trace, the events between its two readings are those
 * from the first by a task named `working` to the first by `finished`.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "uapi/alloclab.h"

#define MOST_CACHES 1000
#define PAGE	    4096UL
#define HUGE_PAGE   (2UL << 20)

static void put(const char *path, const char *text)
{
	int file = open(path, O_WRONLY);

	if (file < 0 || write(file, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(file);
}

static FILE *get(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		err(1, "%s", path);
	return file;
}

/* Adds up the number that `format` finds in each line, and closes the file. */
static long sum(FILE *file, const char *format)
{
	long total = 0, number;
	char line[512];

	while (fgets(line, sizeof(line), file))
		if (sscanf(line, format, &number) == 1)
			total += number;
	fclose(file);
	return total;
}

/*
 * slabinfo counts a CPU's own slabs as full, until their cache is shrunk. All files are opened
 * first, since that gives the CPU new slabs. So does each write, for a copy of its text, which is
 * long so as to come from a slab of few objects.
 */
static long live_objects(void)
{
	static const char one[4000] = "1";
	static glob_t caches;
	static int files[MOST_CACHES];
	FILE *slabinfo = get("/proc/slabinfo");

	if (!caches.gl_pathc) {
		if (glob("/sys/kernel/slab/*/shrink", 0, NULL, &caches) ||
		    caches.gl_pathc > MOST_CACHES)
			errx(1, "cannot list the slab caches");
		for (size_t i = 0; i < caches.gl_pathc; i++)
			files[i] = open(caches.gl_pathv[i], O_WRONLY | O_CLOEXEC);
	}
	put("/sys/module/rcutree/parameters/do_rcu_barrier", "1");
	for (size_t i = 0; i < caches.gl_pathc; i++)
		if (write(files[i], one, sizeof(one)) < 0)
			err(1, "%s", caches.gl_pathv[i]);
	return sum(slabinfo, "%*s %ld");
}

/* Less a constant. vmstat leaves out the free pages on the per-CPU lists. */
static long read_live_pages(void)
{
	put("/proc/sys/vm/stat_refresh", "1");
	return -sum(get("/proc/vmstat"), "nr_free_pages %ld") -
	       sum(get("/proc/zoneinfo"), " count: %ld");
}

/* Pages may move between those two files as they are read, so a reading must come twice. */
static long live_pages(void)
{
	long earlier, later = read_live_pages();

	do {
		earlier = later;
		later = read_live_pages();
	} while (labs(later - earlier) > 16);
	return later;
}

static void end_parent(void)
{
	kill(getppid(), SIGTERM);
}

/* The child closes `done` when it is ready. */
static void in_lasting_child(void (*work)(void))
{
	int done[2];
	char byte;

	if (pipe2(done, O_CLOEXEC))
		err(1, "pipe");
	if (!fork()) {
		atexit(end_parent);
		work();
		close(done[1]);
		pause();
	}
	close(done[1]);
	if (read(done[0], &byte, 1))
		err(1, "read");
	close(done[0]);
}

static void sleep_long(void)
{
	execlp("sleep", "sleep", "1000", NULL);
	err(1, "sleep");
}

/* The tree of a process's mappings takes and returns its nodes in bulk. */
static void exec(void)
{
	for (int i = 0; i < 100; i++) {
		in_lasting_child(sleep_long);
		if (i % 4 == 0 && system("exit"))
			errx(1, "sh failed");
	}
}

/* A timer is freed by kfree_rcu(), in batches. */
static void rcu(void)
{
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1 << 16, 1 << 16 });
	for (int i = 0; i < 8000; i++) {
		int timer = timerfd_create(CLOCK_MONOTONIC, 0);

		if (timer < 0)
			err(1, "timerfd");
		if (i % 2)
			close(timer);
	}
}

static void vmalloc(void)
{
	struct alloclab_ioc_arena arena = { sizeof(arena), .size = 101 << 20, .spec = "bump" };

	if (ioctl(open(ALLOCLAB_DEVICE, O_RDWR), ALLOCLAB_IOC_CREATE, &arena))
		err(1, "an arena");
}

static char *map(size_t size, int advice)
{
	char *memory = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	memory += -(uintptr_t)memory % HUGE_PAGE;
	madvise(memory, size, advice);
	return memset(memory, 1, size);
}

/* MADV_FREE of one page splits its huge page. */
static void split(void)
{
	char *memory = map(20 * HUGE_PAGE, MADV_HUGEPAGE);

	for (int i = 0; i < 20; i++) {
		madvise(memory + i * HUGE_PAGE, PAGE, MADV_FREE);
		madvise(memory + i * HUGE_PAGE, PAGE, MADV_DONTNEED);
	}
	if (!sum(get("/proc/vmstat"), "thp_split_page %ld"))
		errx(1, "no huge page was split");
}

static long pages_moved(void)
{
	return sum(get("/proc/vmstat"), "pgmigrate_success %ld");
}

/* Pages move upwards, so the ballast keeps room for them there. */
static void compact(void)
{
	for (long enough = pages_moved() + 1500; pages_moved() < enough;) {
		char *ballast = map(24 * HUGE_PAGE, MADV_HUGEPAGE);
		char *memory = map(4000 * PAGE, MADV_NOHUGEPAGE);

		for (int i = 0; i < 4000; i += 2)
			madvise(memory + i * PAGE, PAGE, MADV_DONTNEED);
		munmap(ballast, 24 * HUGE_PAGE);
		put("/proc/sys/vm/compact_memory", "1");
	}
}

static void work(const char *name)
{
	if (!strcmp(name, "exec"))
		exec();
	else if (!strcmp(name, "vmalloc"))
		in_lasting_child(vmalloc);
	else if (!strcmp(name, "rcu"))
		in_lasting_child(rcu);
	else if (!strcmp(name, "split"))
		in_lasting_child(split);
	else if (!strcmp(name, "compact"))
		in_lasting_child(compact);
	else
		errx(2, "no work is called %s", name);
}

int main(int argc, char **argv)
{
	long (*live)(void) = argc > 1 && !strcmp(argv[1], "slab") ? live_objects : live_pages;
	long before, after;

	/* The free pages that kcompactd has set aside would count as live. */
	put("/proc/sys/vm/compaction_proactiveness", "0");
	/* A trace cannot follow older pages, so those are moved out of compaction's way now. */
	put("/proc/sys/vm/compact_memory", "1");
	before = live();
	prctl(PR_SET_NAME, "working");
	for (int i = 2; i < argc; i++)
		work(argv[i]);
	after = live();
	prctl(PR_SET_NAME, "finished");
	printf("%ld\n", after - before);
	return 0;
}
