// SPDX-License-Identifier: GPL-2.0
/*
 * Measures the rate of our time-stamp counter, which an emulated x86 guest reads as its own.
 *
 * Left to itself, the guest's kernel times the counter against the PIT. A busy host can spoil that,
 * and the guest's clock then runs several times too fast: it sees stalls where there are none.
 */
#include "guest/guest.h"

#ifdef __x86_64__
#include <unistd.h>
#include <x86intrin.h>

#define TRIES	    10
#define INTERVAL_US 2000

struct instant {
	u64 cycles, ns;
};

/* We may be preempted between two readings, so the closest pair of several is taken. */
static struct instant read_clocks(void)
{
	struct instant best = { 0 };
	u64 least = U64_MAX;

	for (int i = 0; i < TRIES; i++) {
		u64 cycles = __rdtsc(), ns = ktime_get_ns(), gap = __rdtsc() - cycles;

		if (gap < least) {
			least = gap;
			best = (struct instant){ cycles, ns };
		}
	}
	return best;
}

unsigned int host_tsc_khz(void)
{
	struct instant start = read_clocks(), end;

	usleep(INTERVAL_US);
	end = read_clocks();
	return 1e6 * (end.cycles - start.cycles) / (end.ns - start.ns);
}
#else
unsigned int host_tsc_khz(void)
{
	return 0;
}
#endif
