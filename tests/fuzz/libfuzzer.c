// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry points. The name under which the program is run picks the target. */
#include "fuzz.h"

static const struct fuzz_target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	target = fuzz_targets;
	while (target && strcmp(target->name, basename(**argv)))
		target = target->next;
	expect(target);
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	fuzz_one(target, bytes, size);
	return 0;
}
