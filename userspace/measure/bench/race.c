// SPDX-License-Identifier: GPL-2.0
/* Taking samples. Entrants take turns, so that whatever else the machine does falls on them all. */
#include <dlfcn.h>
#include <fnmatch.h>

#include "measure/bench/bench.h"
#include "util/memory.h"

#define SAMPLE_NS 10000000

struct tally {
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
static void warm_up(const struct entrant *entrant, struct tally *tally)
{
	u64 ns = 0, ops;

	tally->rounds = 1;
	tally->error = entrant->run(entrant->state, 1, &ns, &ops);
	if (ns > 20ULL * SAMPLE_NS)
		return;
	while (!tally->error) {
		tally->error = entrant->run(entrant->state, tally->rounds, &ns, &ops);
		if (ns >= SAMPLE_NS / 2)
			break;
		tally->rounds *= min_t(u64, SAMPLE_NS / (ns + 1) + 1, 32);
	}
}

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void add_row(struct bench *bench, const struct entrant *entrant, struct tally *tally,
		    unsigned int samples)
{
	double *figures = tally->ns_per_op;
	char why[ALLOCLAB_MESSAGE_MAX];

	if (tally->error) {
		explain_why(why, "failed on %s: %s", entrant->workload, strerror(-tally->error));
		bench_miss(bench, entrant->allocator, why);
		return;
	}
	qsort(figures, samples, sizeof(*figures), by_value);
	json_array_append_new(bench->rows,
			      json_pack("{s:s, s:s, s:b, s:f, s:f, s:f}", "workload",
					entrant->workload, "allocator", entrant->allocator, "peer",
					entrant->peer, "ns_per_op", figures[samples / 2],
					"fastest_ns", figures[0], "slowest_ns",
					figures[samples - 1]));
}

void bench_race(struct bench *bench, const struct entrant *entrants, size_t count,
		unsigned int samples)
{
	struct tally *tallies = xcalloc(count, sizeof(*tallies));

	if (count && isatty(STDERR_FILENO))
		fprintf(stderr, "\r\033[Ktiming %s\r", entrants[0].workload);
	for (size_t i = 0; i < count; i++) {
		tallies[i].ns_per_op = xcalloc(samples, sizeof(double));
		warm_up(&entrants[i], &tallies[i]);
	}
	for (unsigned int sample = 0; sample < samples; sample++) {
		for (size_t turn = 0; turn < count; turn++) {
			size_t i = (turn + sample) % count;
			u64 ns = 0, ops = 1;

			if (!tallies[i].error)
				tallies[i].error = entrants[i].run(entrants[i].state,
								   tallies[i].rounds, &ns, &ops);
			tallies[i].ns_per_op[sample] = (double)ns / (double)ops;
		}
	}
	for (size_t i = 0; i < count; i++) {
		add_row(bench, &entrants[i], &tallies[i], samples);
		free(tallies[i].ns_per_op);
	}
	free(tallies);
	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}
