// SPDX-License-Identifier: GPL-2.0
/* Takes samples. Candidates take turns, so that whatever else the machine does slows them all. */
#include <dlfcn.h>
#include <fnmatch.h>

#include "measure/bench/bench.h"
#include "util/memory.h"

#define SAMPLE_NS 10000000

struct timing {
	u64 rounds; /* in a sample */
	double *ns_per_op;
	int error;
};

bool bench_wants(const struct bench *bench, const char *workload)
{
	return !bench->only || !fnmatch(bench->only, workload, 0);
}

void bench_miss(struct bench *bench, const char *allocator, const char *why)
{
	json_array_append_new(bench->missing,
			      json_pack("{s:s, s:s}", "allocator", allocator, "why", why));
}

void *bench_load_peer(struct bench *bench, const char *name, const char *library,
		      const char *package)
{
	void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
	char why[ALLOCLAB_MESSAGE_MAX];

	if (!handle) {
		explain_why(why, "%s; Debian's package is %s", dlerror(), package);
		bench_miss(bench, name, why);
	}
	return handle;
}

/* Runs ever more rounds until they fill a sample. By then the allocator's caches are warm. */
static void warm_up(const struct candidate *candidate, struct timing *timing)
{
	u64 ns = 0, ops;

	timing->rounds = 1;
	timing->error = candidate->run(candidate->state, 1, &ns, &ops);
	if (ns > 20ULL * SAMPLE_NS)
		return;
	while (!timing->error) {
		timing->error = candidate->run(candidate->state, timing->rounds, &ns, &ops);
		if (ns >= SAMPLE_NS / 2)
			break;
		timing->rounds *= min(SAMPLE_NS / (ns + 1) + 1, 32ULL);
	}
}

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void add_row(struct bench *bench, const struct candidate *candidate, struct timing *timing,
		    unsigned int samples)
{
	double *figures = timing->ns_per_op;
	char why[ALLOCLAB_MESSAGE_MAX];

	if (timing->error) {
		explain_why(why, "failed on %s: %s", candidate->workload, strerror(-timing->error));
		bench_miss(bench, candidate->allocator, why);
		return;
	}
	qsort(figures, samples, sizeof(*figures), by_value);
	json_array_append_new(bench->rows,
			      json_pack("{s:s, s:s, s:b, s:f, s:f, s:f}", "workload",
					candidate->workload, "allocator", candidate->allocator,
					"peer", candidate->peer, "ns_per_op", figures[samples / 2],
					"fastest_ns", figures[0], "slowest_ns",
					figures[samples - 1]));
}

void bench_sample(struct bench *bench, const struct candidate *candidates, size_t count,
		  unsigned int samples)
{
	struct timing *timings __free(free) = xcalloc(count, sizeof(*timings));

	if (count && isatty(STDERR_FILENO))
		fprintf(stderr, "\r\033[Ktiming %s\r", candidates[0].workload);
	for (size_t i = 0; i < count; i++) {
		timings[i].ns_per_op = xcalloc(samples, sizeof(double));
		warm_up(&candidates[i], &timings[i]);
	}
	for (unsigned int sample = 0; sample < samples; sample++) {
		for (size_t turn = 0; turn < count; turn++) {
			size_t i = (turn + sample) % count;
			u64 ns = 0, ops = 1;

			if (!timings[i].error)
				timings[i].error = candidates[i].run(candidates[i].state,
								     timings[i].rounds, &ns, &ops);
			timings[i].ns_per_op[sample] = (double)ns / (double)ops;
		}
	}
	for (size_t i = 0; i < count; i++) {
		add_row(bench, &candidates[i], &timings[i], samples);
		free(timings[i].ns_per_op);
	}
	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}
