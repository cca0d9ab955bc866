// SPDX-License-Identifier: GPL-2.0
/* Takes the place of the program recorder where the preloaded library cannot be built. */
#include "base/text.h"
#include "input/record/record.h"

int record_program(const char *output, char *const *command, bool wait, int *status, char *why)
{
	return explain(why, -ENOSYS, "recording a program needs Linux with glibc 2.35 or later");
}
