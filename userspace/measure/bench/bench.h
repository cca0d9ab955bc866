/* SPDX-License-Identifier: GPL-2.0 */
/* Benchmarks: ours and the peers take turns at one workload, and each gets a row of figures. */
#ifndef ALLOCLAB_BENCH_H
#define ALLOCLAB_BENCH_H

#include <jansson.h>

#include "base/text.h"

struct bench {
	const char *only;	  /* a shell pattern for the workloads to run; NULL for all */
	const char *const *specs; /* ours, in place of the usual ones; ends with NULL */
	const struct workload *traces;
	size_t trace_count;
	unsigned int samples;
	char *const *arguments; /* as typed, for a guest to be given the same */
	json_t *rows;
	json_t *missing; /* peers that could not run: {"allocator", "why"} */
};

/* One allocator on one workload, which becomes one row. */
struct candidate {
	const char *workload;
	const char *allocator; /* our SPEC, or a peer's name */
	bool peer;
	/* Does the workload `rounds` times, and gives the time and the operations; or fails. */
	int (*run)(void *state, u64 rounds, u64 *ns, u64 *ops);
	void *state;
};

bool bench_wants(const struct bench *bench, const char *workload);
/* Warms each candidate up, then has them take turns for `samples` samples, and adds their rows. */
void bench_sample(struct bench *bench, const struct candidate *candidates, size_t count,
		  unsigned int samples);
/* Notes that a figure is missing, and why. */
void bench_miss(struct bench *bench, const char *allocator, const char *why);
/* Loads a peer's library; or names the peer and its Debian package as missing, and gives NULL. */
void *bench_load_peer(struct bench *bench, const char *name, const char *library,
		      const char *package);

/* ---- The suites. Those that can fail return a negative errno, with the cause in `why`. ---- */

int bench_host(struct bench *bench, char *why);
int bench_kernel(struct bench *bench, char *why);
/* Runs bench_kernel() in the lean guest twice, to count and to time, and joins the rows. */
int bench_in_guests(struct bench *bench, char *why);

void bench_print(const struct bench *bench, FILE *out);

#endif
