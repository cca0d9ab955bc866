// SPDX-License-Identifier: GPL-2.0
/* The files in debugfs. */
#include "guest.h"

static struct client_file arena;

static const char *path(const char *file)
{
	static char buffer[128];

	snprintf(buffer, sizeof(buffer), DEBUGFS "%s/%s", arena.arena.name, file);
	return buffer;
}

static const char *cat(const char *file)
{
	return read_file("%s", path(file)) ?: "(unreadable)";
}

static int echo(const char *text)
{
	return write_file(path("request"), text);
}

TEST(echo_and_cat_are_a_whole_lab)
{
	arena = create("buddy", KiB, ALLOCLAB_LEDGER);
	assert_ok(echo("alloc 20\n"));
	assert_holds(cat("request"), "ok offset=0 size=32 ");
	assert_ok(echo("alloc 20 align=64\n"));
	assert_holds(cat("request"), "ok offset=64 ");
	assert_ok(echo("realloc @0 200\n"));
	assert_ok(echo("free @64\n"));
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
		assert_ok(echo(typed[i]));
		assert_ok(echo("\n"));
		assert_holds(cat("request"), "ok offset=0 size=1024 ");
		assert_ok(echo(i % 2 ? "free 0" : "free @ 0"));
	}
}

static long send_text(int fd, const char *text)
{
	return outcome(write(fd, text, strlen(text)) < 0 ? -1 : 0);
}

static const char *reply_on(int fd)
{
	static char reply[ALLOCLAB_MESSAGE_MAX];

	memset(reply, 0, sizeof(reply));
	assert_true(read(fd, reply, sizeof(reply) - 1) >= 0);
	return reply;
}

TEST(only_whole_lines_run_however_the_writes_are_cut)
{
	static const char text[] = "\357\273\277alloc 100\r\n# free 0\nalloc 0x20 align=64\r"
				   "realloc @0 1KiB\n\nalloc 1000";

	for (size_t piece = 1; piece <= strlen(text); piece += 1 + piece / 4) {
		int fd;

		arena = create("bump", 4 * KiB, ALLOCLAB_LEDGER);
		fd = open(path("request"), O_WRONLY);
		for (const char *at = text; *at; at += strnlen(at, piece)) {
			assert_true(write(fd, at, strnlen(at, piece)) > 0);
			/* As a shell does around each command that it redirects. */
			close(dup(fd));
		}
		assert_int_equal(close(fd), 0);
		assert_holds(cat("stats"), "\nallocs 3\nfrees 0\nreallocs 1\n");
		assert_int_equal(stats_of(arena.fd).now.requested_bytes, 32 + KiB + 1000);
		close(arena.fd);
	}
}

TEST(a_long_write_runs_whole)
{
	static char text[500 * sizeof("alloc 100")];

	arena = create("bump", MiB, ALLOCLAB_LEDGER);
	for (size_t at = 0; at < sizeof(text); at += sizeof("alloc 100"))
		memcpy(text + at, "alloc 100\n", sizeof("alloc 100"));
	assert_int_equal(write(open(path("request"), O_WRONLY), text, sizeof(text)), sizeof(text));
	assert_int_equal(stats_of(arena.fd).now.requested_bytes, 500 * 100);
}

TEST(a_read_ends_a_line_and_gives_that_writers_own_result)
{
	int fd;

	arena = create("buddy", KiB, 0);
	fd = open(path("request"), O_RDWR);
	assert_ok(send_text(fd, "alloc 16"));
	assert_holds(reply_on(fd), "ok offset=0 size=16 ");
	assert_ok(send_text(fd, "alloc 2K"));
	assert_string_equal(reply_on(fd), "no-memory\n");
	assert_ok(send_text(fd, "alloc 32\n"));
	assert_ok(echo("alloc 64\n"));
	assert_holds(reply_on(fd), "ok offset=32 size=32 ");
}

TEST(the_error_of_a_line_with_no_newline_reaches_its_writer)
{
	int fd;

	arena = create("buddy", KiB, 0);
	assert_fails(echo("alloc 8\nmalloc 8"), EINVAL);
	fd = open(path("request"), O_WRONLY);
	assert_ok(send_text(fd, "alloc 2K"));
	assert_fails(outcome(close(fd)), ENOMEM);
	assert_string_equal(cat("request"), "no-memory\n");
	assert_int_equal(stats_of(arena.fd).allocs, 0);

	fd = open(path("request"), O_WRONLY);
	assert_ok(send_text(fd, "alloc 8"));
	close(arena.fd);
	assert_fails(send_text(fd, "0\n"), EIO);
	assert_fails(outcome(close(fd)), EIO);
}

TEST(no_part_of_a_line_runs_after_a_failure_or_a_kill)
{
	pid_t child;
	int fd;

	arena = create("buddy", KiB, 0);
	fd = open(path("request"), O_RDWR);
	assert_ok(send_text(fd, "alloc 8\r"));
	assert_fails(send_text(fd, "\nalloc 2K\r\n# never "), ENOMEM);
	assert_fails(send_text(fd, "free 0\n"), ENOMEM);
	assert_holds(reply_on(fd), "no-memory");
	assert_ok(send_text(fd, "alloc 8\n"));
	assert_fails(send_text(fd, "alloc 8\nfree 7\n"), EINVAL);
	assert_string_equal(reply_on(fd), "invalid-free (line 3)\n");

	child = fork_child();
	if (!child) {
		require(!send_text(open(path("request"), O_WRONLY), "alloc 10"));
		raise(SIGKILL);
	}
	assert_int_equal(wait_for(child), 128 + SIGKILL);
	assert_int_equal(stats_of(arena.fd).live_blocks, 3);
}

TEST(slab_bitmaps_read_lowest_address_first)
{
	arena = create("slab:slab=128,keep=1", KiB, 0);
	assert_ok(echo("alloc 16\nalloc 16\nalloc 16\nalloc 16\nalloc 16\nfree @32\n"
		       "alloc 32\nalloc 32\nalloc 32\nalloc 32\nfree @128\n"
		       "alloc 64\nfree @256\n"));
	assert_holds(cat("bitmap"), "class 16 at 0: 11011000\n");
	assert_holds(cat("bitmap"), "class 32 at 128: 0111\n");
	assert_holds(cat("bitmap"), "class 64 at 256: 00\n");
}

TEST(buddyinfo_and_slabinfo_have_the_formats_of_proc)
{
	char *expected __free(free) = NULL;

	arena = create("buddy", 128, 0);
	echo("alloc 32");
	expected = xasprintf("Node 0, zone %8s      0      1      1      0 \n", arena.arena.name);
	assert_holds(read_file(DEBUGFS "buddyinfo"), expected);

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
	assert_ok(echo("new 0 refs=2 bytes=8\nnew 1\nnew 2\nset 0.1 1\nlet 1 nil\n"
		       "let 2 0.1\nlet 3 0\ncollect\n"));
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
	snprintf(lines, sizeof(lines), "write @%llu 0 21\n", block);
	assert_fails(echo(lines), EINVAL);
	run_one(arena.fd, FREE(block));
	assert_holds(cat("faults"), "overflow");
}

TEST(a_dump_is_the_same_however_it_is_read)
{
	char piece[77], *expected __free(free) = NULL;
	size_t length, at = 0;
	FILE *out = open_memstream(&expected, &length);
	struct alloclab *lab;
	ssize_t got;
	int fd;

	arena = open_named("slab", 0);
	allocate_many(arena.fd, 20, 500);
	lab = open_arena(.home = ALLOCLAB_KERNEL, .name = "slab");
	assert_ok(alloclab_dump(lab, ALLOCLAB_WALK_BLOCKS, out));
	alloclab_close(lab);
	fclose(out);

	assert_string_equal(cat("blocks"), expected);
	fd = open(path("blocks"), O_RDONLY);
	for (; (got = read(fd, piece, sizeof(piece))) > 0; at += got)
		assert_memory_equal(piece, expected + at, got);
	assert_int_equal(at, length);
	assert_int_equal(pread(fd, piece, sizeof(piece), 9000), sizeof(piece));
	assert_memory_equal(piece, expected + 9000, sizeof(piece));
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
