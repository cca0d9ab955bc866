// SPDX-License-Identifier: GPL-2.0
/* `make host` has neither eBPF nor guests, and so no kernel to record. */
#include "base/text.h"
#include "input/record/record.h"

#define REFUSAL "recording a kernel needs eBPF, and `make host` builds without it; use `make`"

int record_kernel(const char *output, enum record_events events, char *const *command, int *status,
		  char *why)
{
	return explain(why, -ENOTSUP, REFUSAL);
}

int record_guest(const char *output, const char *layer, char *const *command)
{
	fputs("alloclab: " REFUSAL "\n", stderr);
	return 2;
}
