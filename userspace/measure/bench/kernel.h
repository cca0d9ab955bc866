/* SPDX-License-Identifier: GPL-2.0 */
/* The two halves of `bench --in kernel`: outside the guest, and inside it. */
#ifndef ALLOCLAB_BENCH_KERNEL_H
#define ALLOCLAB_BENCH_KERNEL_H

#include "measure/bench/workloads.h"

/* Runs the same benchmarks in the lean guest twice, to count and to time, and joins the rows. */
int bench_in_guests(struct bench *bench, char *why);

#endif
