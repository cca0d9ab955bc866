// SPDX-License-Identifier: GPL-2.0
/*
 * Booting the lean guest for `bench --in kernel`. Under -icount the guest's clock counts
 * instructions, so the same run that times them elsewhere counts them there.
 */
#include "bench/abi.h"
#include "measure/bench/workloads.h"
#include "run/compare/row.h"
#include "util/files.h"
#include "util/paths.h"
#include "util/scratch.h"
#include "util/word_list.h"
#include "guest/vm.h"

#define TIME_LIMIT    3600
#define COUNT_SAMPLES 3
#define ARENAS	      8 /* how many the guest has memory for */

static int build_module(const struct vm_options *options, const char *module, char *why)
{
	char *device __free(free) = project_path("kmod/bench/device.c");
	char *entries __free(free) = project_path("kmod/bench/entries.c");
	int error = vm_build_module(options, module, (const char *[]){ device, entries, NULL });

	return error ? explain(why, error, "cannot build the benchmark's module") : 0;
}

/* The command's own arguments, then those that make its output ours to read. */
static int run_guest(const struct bench *bench, struct vm_options options, json_t **result,
		     char *why)
{
	words_t words __free(words) = { 0 };
	struct content output __free(content) = { 0 };
	int status;

	words_extend(&words, (const char *[]){ "bench", "--json", NULL });
	words_extend(&words, (const char *const *)bench->arguments);
	if (options.icount)
		words_add(&words, "--samples=%d", COUNT_SAMPLES);

	if (isatty(STDERR_FILENO))
		fprintf(stderr, "%s in the lean guest\n", options.icount ? "counting" : "timing");
	options.out = content_stream(&output);
	status = vm_rerun(&options, words.items);
	fclose(options.out);
	*result = status ? NULL : json_loadb(output.bytes, output.size, 0, NULL);
	return *result ? 0 : explain(why, -EIO, "the benchmark did not finish in the guest");
}

/* The fastest sample is the one with the fewest timer interrupts in it. */
static void add_counts(json_t *rows, json_t *counted_rows)
{
	json_t *row, *counted;
	size_t i, j;

	json_array_foreach(rows, i, row)
		json_array_foreach(counted_rows, j, counted)
			if (rows_agree(row, counted, "workload") &&
			    rows_agree(row, counted, "allocator"))
				json_object_set(row, "instructions_per_op",
						json_object_get(counted, "fastest_ns"));
}

static int count_and_time(struct bench *bench, struct vm_options options, char *why)
{
	json_auto_t *timed = NULL, *counted = NULL;

	if (run_guest(bench, options, &timed, why))
		return -EIO;
	options.icount = true;
	options.cpus = 1;
	if (run_guest(bench, options, &counted, why))
		return -EIO;
	json_array_extend(bench->rows, json_object_get(timed, "rows"));
	json_array_extend(bench->missing, json_object_get(timed, "missing"));
	add_counts(bench->rows, json_object_get(counted, "rows"));
	return 0;
}

int bench_in_guests(struct bench *bench, char *why)
{
	struct vm_options options = { .kernel = "lean", .cpus = 2, .time_limit = TIME_LIMIT };
	u64 reserved = ARENAS * BENCH_ARENA;
	char *module __free(free) = NULL;
	struct scratch scratch;
	int error = scratch_open(&scratch, NULL, why);

	if (error)
		return error;
	for (size_t i = 0; i < bench->trace_count; i++)
		reserved = max(reserved, ARENAS / 2 * bench->traces[i].arena_size);
	module = xasprintf("%s/" BENCH_DEVICE_NAME ".ko", scratch.folder);
	options.memory = reserved + reserved / 2;
	options.kernel_arguments = "init_on_alloc=0";

	error = build_module(&options, module, why);
	options.modules = (const char *[]){ module, NULL };
	error = error ?: count_and_time(bench, options, why);
	scratch_close(&scratch);
	return error;
}
