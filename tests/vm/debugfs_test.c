// SPDX-License-Identifier: GPL-2.0
/* The files in debugfs. */
#include <stdio.h>

#include "guest.h"
#include "lib/alloclab.h"

static struct client_file arena;

static const char *path(const char *file)
{
	static char buffer[128];

	snprintf(buffer, sizeof(buffer), DEBUGFS "%s/%s", arena.arena.name, file);
	return buffer;
}

static const char *cat(const char *file)
{
	const char *text = read_file("%s", path(file));

	return text ?: "(unreadable)";
}

static int echo(const char *text)
{
	return write_file(path("request"), text);
}

#define assert_holds(text, part)                                  \
	do {                                                      \
		const char *whole = text;                         \
		if (!strstr(whole, part))                         \
			fail_msg("no '%s' in:\n%s", part, whole); \
	} while (0)

TEST(echo_and_cat_are_a_whole_lab)
{
	arena = create("buddy", KiB, ALLOCLAB_LEDGER);
	assert_int_equal(echo("alloc 20\n"), 0);
	assert_holds(cat("request"), "ok offset=0 size=32 ");
	assert_int_equal(echo("alloc 20 align=64\n"), 0);
	assert_holds(cat("request"), "ok offset=64 ");
	assert_int_equal(echo("realloc @0 200\n"), 0);
	assert_int_equal(echo("free @64\n"), 0);
	assert_holds(cat("blocks"), "offset 256 size 256 requested 200 pid ");
	assert_holds(cat("freelist"), "order 4 (256 bytes): 0\n");
	assert_holds(cat("extents"), "offset 512 size 512 free\n");
	assert_holds(cat("stats"), "\nallocs 2\nfrees 1\nreallocs 1\n");
	assert_string_equal(cat("check"), "ok\n");
}

TEST(a_refused_request_fails_the_write_and_says_why)
{
	arena = create("buddy", KiB, 0);
	assert_fails(echo("alloc 2K\n"), ENOMEM);
	assert_string_equal(cat("request"), "no-memory\n");
	assert_fails(echo("free @32\n"), EINVAL);
	assert_string_equal(cat("request"), "double-free\n");
	assert_fails(echo("alloc 8 align=3\n"), EINVAL);
	assert_holds(cat("request"), "invalid-argument: ");
	assert_fails(echo("malloc 8\n"), EINVAL);
	assert_holds(cat("request"), "one of: alloc free realloc");
	assert_fails(echo("alloc 8\nalloc a 8\n"), EINVAL);
	assert_holds(cat("request"), "expected `alloc SIZE [align=N]`, in numbers (line 2)\n");
	assert_int_equal(stats_of(arena.fd).allocs, 0);
}

TEST(requests_are_read_as_people_type_them)
{
	static const char *const typed[] = {
		"alloc 1024",		"alloc 1k\r\n",	       "\357\273\277alloc 1KiB\n",
		"  ALLOC\t0x400  \n\n", "# a\nalloc 1K # b\n", "Alloc 1K Align = 16\n",
		"# a\ralloc 1K\r",
	};

	arena = create("buddy", KiB, 0);
	for (size_t i = 0; i < ARRAY_SIZE(typed); i++) {
		assert_int_equal(echo(typed[i]), 0);
		assert_int_equal(echo("\n"), 0);
		assert_holds(cat("request"), "ok offset=0 size=1024 ");
		assert_int_equal(echo(i % 2 ? "free 0" : "free @ 0"), 0);
	}
}

TEST(slab_bitmaps_read_lowest_address_first)
{
	arena = create("slab:slab=128,keep=1", KiB, 0);
	assert_int_equal(echo("alloc 16\nalloc 16\nalloc 16\nalloc 16\nalloc 16\nfree @32\n"
			      "alloc 32\nalloc 32\nalloc 32\nalloc 32\nfree @128\n"
			      "alloc 64\nfree @256\n"),
			 0);
	assert_holds(cat("bitmap"), "class 16 at 0: 11011000\n");
	assert_holds(cat("bitmap"), "class 32 at 128: 0111\n");
	assert_holds(cat("bitmap"), "class 64 at 256: 00\n");
}

TEST(buddyinfo_and_slabinfo_have_the_formats_of_proc)
{
	char *expected;

	arena = create("buddy", 128, 0);
	echo("alloc 32");
	expected = xasprintf("Node 0, zone %8s      0      1      1      0 \n", arena.arena.name);
	assert_holds(read_file(DEBUGFS "buddyinfo"), expected);
	free(expected);

	arena = create("slab", MiB, 0);
	allocate_many(arena.fd, 20, 130);
	assert_holds(read_file(DEBUGFS "slabinfo"), "slabinfo - version: 2.1\n# name  ");
	assert_holds(
		read_file(DEBUGFS "slabinfo"),
		" 130    256     32  128    1 : tunables    0    0    0 : slabdata      2      2 ");
}

TEST(a_collector_takes_numbered_roots_and_dumps_its_edges)
{
	arena = create("marksweep", KiB, 0);
	assert_int_equal(echo("new 0 refs=2 bytes=8\nnew 1\nnew 2\nset 0.1 1\nlet 1 nil\n"
			      "let 2 0.1\nlet 3 0\ncollect\n"),
			 0);
	assert_holds(cat("stats"), "live_objects 2\nfreed_objects 1\n");
	assert_holds(cat("edges"), "root 3 -> 0\n0.1 -> ");
	assert_fails(echo("alloc 8\n"), EINVAL);
}

TEST(a_guarded_arena_lists_its_faults)
{
	char lines[64];
	u64 block;

	arena = create("buddy:guard=on", 4 * KiB, 0);
	block = run_one(arena.fd, ALLOC(20)).offset;
	assert_string_equal(cat("faults"), "");
	snprintf(lines, sizeof(lines), "write @%llu 0 21", block);
	assert_fails(echo(lines), EINVAL);
	run_one(arena.fd, FREE(block));
	assert_holds(cat("faults"), "overflow");
}

TEST(a_dump_is_the_same_however_it_is_read)
{
	struct alloclab_options named = { .home = ALLOCLAB_KERNEL, .name = "slab" };
	char why[ALLOCLAB_MESSAGE_MAX], piece[77], *expected;
	size_t length, at = 0;
	FILE *out = open_memstream(&expected, &length);
	struct alloclab *lab;
	ssize_t got;
	int fd;

	arena = open_named("slab", 0);
	allocate_many(arena.fd, 20, 500);
	assert_int_equal(alloclab_open(&named, &lab, why), 0);
	assert_int_equal(alloclab_dump(lab, ALLOCLAB_WALK_BLOCKS, out), 0);
	alloclab_close(lab);
	fclose(out);

	assert_string_equal(cat("blocks"), expected);
	fd = open(path("blocks"), O_RDONLY);
	for (; (got = read(fd, piece, sizeof(piece))) > 0; at += got)
		assert_memory_equal(piece, expected + at, got);
	assert_int_equal(at, length);
	assert_int_equal(pread(fd, piece, sizeof(piece), 9000), sizeof(piece));
	assert_memory_equal(piece, expected + 9000, sizeof(piece));
	free(expected);
}

TEST(a_stalled_reader_blocks_nobody)
{
	char piece[100];
	int blocks, summary;

	arena = create("buddy", MiB, 0);
	allocate_many(arena.fd, 16, 1000);
	blocks = open(path("blocks"), O_RDONLY);
	summary = open(DEBUGFS "buddyinfo", O_RDONLY);
	assert_int_equal(read(blocks, piece, sizeof(piece)), sizeof(piece));
	assert_int_equal(read(summary, piece, sizeof(piece)), sizeof(piece));

	assert_int_equal(allocate_many(arena.fd, 16, 10), 10);
	assert_true(is_sound(arena.fd));
	close(arena.fd);
	assert_null(strstr(read_file(DEBUGFS "arenas"), "arena-"));
	assert_fails(outcome(read(blocks, piece, sizeof(piece))), EIO);
	assert_fails(remove_module("alloclab"), EWOULDBLOCK);
}

TEST(a_dump_of_a_million_blocks_streams)
{
	const u64 million = 1000000;
	static char piece[64 * KiB];
	u64 lines = 0, before;
	ssize_t got;
	int fd;

	arena = create("slab:percpu=on", 32 * MiB, 0);
	assert_int_equal(allocate_many(arena.fd, 16, million), million);
	before = read_number("/proc/meminfo", "VmallocUsed:");
	fd = open(path("blocks"), O_RDONLY);
	while ((got = read(fd, piece, sizeof(piece))) > 0)
		for (char *at = piece; (at = memchr(at, '\n', piece + got - at)); at++)
			lines++;
	assert_int_equal(lines, million);
	/* The text is over 20 MiB, and the file is still open. */
	assert_in_range(read_number("/proc/meminfo", "VmallocUsed:"), 0, before + 1024);
}
