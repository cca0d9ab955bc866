// SPDX-License-Identifier: GPL-2.0
/* The tracepoints, and the eBPF counters on them. */
#include <pty.h>

#include "measure/counters/counters.h"
#include "guest.h"

#define TRACEFS "/sys/kernel/tracing/"

TEST(tracepoints_tell_each_step)
{
	static const char *const expected[] = {
		"alloclab_split: arena=%u offset=0 size=8192 low_size=4096\n",
		"alloclab_slab_grow: arena=%u offset=0 size=4096 block_size=32\n",
		"alloclab_alloc: arena=%u offset=0 size=32 requested=20\n",
		"alloclab_fail: arena=%u requested=8192\n",
		"alloclab_merge: arena=%u offset=0 size=8192 low_size=4096\n",
		"alloclab_free: arena=%u offset=0 size=32\n",
	};
	struct alloclab_request requests[] = { ALLOC(20), ALLOC(8 * KiB), FREE(0) };
	struct alloclab_result results[ARRAY_SIZE(requests)];
	struct client_file file = create("slab", 8 * KiB, 0);
	const char *trace;
	char line[100];

	assert_ok(write_file(TRACEFS "events/alloclab/enable", "1"));
	run_batch(file.fd, requests, results, ARRAY_SIZE(requests));
	assert_ok(write_file(TRACEFS "events/alloclab/enable", "0"));
	trace = read_file(TRACEFS "trace");
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		snprintf(line, sizeof(line), expected[i], file.arena.id);
		trace = strstr(trace, line);
		assert_non_null(trace);
	}
}

static void churn(int fd, u64 seed)
{
	struct alloclab_request requests[600];
	struct alloclab_result results[ARRAY_SIZE(requests)];

	for (u32 i = 0; i < ARRAY_SIZE(requests); i++) {
		requests[i] = i % 2 ? FREE_EARLIER(random_below(&seed, i)) :
				      ALLOC(random_below(&seed, 3000));
		if (i % 10 == 9) {
			requests[i].op = ALLOCLAB_REALLOC;
			requests[i].size = random_below(&seed, 3000);
		}
	}
	run_batch(fd, requests, results, ARRAY_SIZE(requests));
}

static const struct row *row_of(const rows_t *rows, u64 key)
{
	for (size_t i = 0; i < rows->count; i++)
		if (rows->items[i].key == key)
			return &rows->items[i];
	fail_msg("no row for %llu", key);
	return NULL;
}

static void compare_counts(const struct reading *reading, const struct client_file *file)
{
	const struct row *row = row_of(&reading->arenas, file->arena.id);
	struct alloclab_stats stats = stats_of(file->fd);

	assert_true(stats.frees && stats.reallocs && stats.failed && stats.rejected &&
		    stats.splits);
	assert_string_equal(row->label.spec, file->arena.spec);
	assert_int_equal(row->counts.of[COUNT_ALLOCS], stats.allocs);
	assert_int_equal(row->counts.of[COUNT_FREES], stats.frees);
	assert_int_equal(row->counts.of[COUNT_REALLOCS], stats.reallocs);
	assert_int_equal(row->counts.of[COUNT_FAILED], stats.failed);
	assert_int_equal(row->counts.of[COUNT_REJECTED], stats.rejected);
	assert_int_equal(row->counts.of[COUNT_SPLITS], stats.splits);
	assert_int_equal(row->counts.of[COUNT_MERGES], stats.merges);
}

TEST(ebpf_counts_equal_the_statistics_of_each_arena)
{
	static const char *const specs[] = { "buddy", "slab", "buddy:percpu=on", "slab:percpu=on" };
	struct client_file files[ARRAY_SIZE(specs)];
	struct counters_bpf *counters;
	u64 allocs = 0, in_histogram = 0;
	struct reading reading;

	assert_ok(counters_attach(&counters, why));
	assert_fails(remove_module("alloclab"), EWOULDBLOCK);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		files[i] = create(specs[i], 512 * KiB, 0);
		for (int cpu = 0; cpu < 2; cpu++) {
			run_on(cpu);
			churn(files[i].fd, cpu);
		}
		allocs += stats_of(files[i].fd).allocs;
	}
	counters_read(counters, &reading);
	counters_detach(counters);

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		compare_counts(&reading, &files[i]);
	for (u32 i = 0; i < BUCKETS; i++)
		in_histogram += reading.totals.sizes[i];
	assert_int_equal(in_histogram, allocs);
	assert_int_equal(row_of(&reading.processes, getpid())->counts.of[COUNT_ALLOCS], allocs);
	assert_int_equal(reading.totals.dropped, 0);
	reading_free(&reading);
}

TEST(a_full_table_drops_rows_but_no_totals)
{
	int fd = create("bump", 64 * MiB, 0).fd;
	struct counters_bpf *counters;
	struct reading reading;

	assert_ok(counters_attach(&counters, why));
	for (u64 i = 1; i <= MAX_ROWS + 10; i++)
		run_one(fd, ALLOC(16 * i));
	counters_read(counters, &reading);
	counters_detach(counters);
	assert_int_equal(reading.totals.counts.of[COUNT_ALLOCS], MAX_ROWS + 10);
	assert_int_equal(reading.totals.dropped, 10);
	reading_free(&reading);
}

static json_int_t number_at(json_t *object, const char *key)
{
	assert_true(json_is_integer(json_object_get(object, key)));
	return json_integer_value(json_object_get(object, key));
}

TEST(stat_counts_over_a_command_and_passes_its_status_on)
{
	struct client_file collected = create("marksweep", KiB, 0);
	char *command __free(free) =
		xasprintf("alloclab stat --json -- sh -c 'cd " DEBUGFS "; echo noise; "
			  "echo alloc 20 >buddy/request; echo free 0 >buddy/request; "
			  "echo collect >%s/request; exit 3' 2>/dev/null",
			  collected.arena.name);
	FILE *output = popen(command, "r");
	json_auto_t *counts = json_loadf(output, 0, NULL);
	json_t *first;

	assert_int_equal(WEXITSTATUS(pclose(output)), 3);
	assert_int_equal(number_at(counts, "allocs"), 1);
	assert_int_equal(number_at(counts, "frees"), 1);
	assert_int_equal(number_at(counts, "splits"), 19);
	assert_int_equal(number_at(counts, "dropped"), 0);
	first = json_array_get(json_object_get(counts, "arenas"), 0);
	assert_string_equal(json_string_value(json_object_get(first, "name")), "buddy");
	first = json_array_get(json_object_get(counts, "size_histogram"), 0);
	assert_int_equal(number_at(first, "low"), 16);
	assert_int_equal(number_at(first, "high"), 31);
	first = json_array_get(json_object_get(counts, "pause_histogram"), 0);
	assert_int_equal(number_at(first, "count"), 1);
}

/* Reads a terminal until `wanted` appears. Returns false if it closes first. */
static bool await_text(int terminal, const char *wanted)
{
	static char seen[64 * KiB];
	size_t length = 0;
	ssize_t got;

	while ((got = read(terminal, seen + length, sizeof(seen) - 1 - length)) > 0) {
		length += got;
		seen[length] = '\0';
		if (strstr(seen, wanted))
			return true;
	}
	return false;
}

TEST(stat_redraws_in_a_terminal_until_it_is_interrupted)
{
	int fd = create("buddy", KiB, 0).fd, terminal;
	pid_t child = forkpty(&terminal, NULL, NULL, &(struct winsize){ 24, 80 });

	if (!child)
		_exit(execlp("alloclab", "alloclab", "stat", NULL));
	assert_true(await_text(terminal, "allocs 0 "));
	allocate_many(fd, 16, 7);
	assert_true(await_text(terminal, "allocs 7 "));
	assert_int_equal(write(terminal, "\003", 1), 1);
	assert_true(await_text(terminal, "\033[?1049lallocs 7 "));
	assert_int_equal(wait_for(child), 0);
}
