// SPDX-License-Identifier: GPL-2.0
/* The list of targets, and their helpers. */
#include <sanitizer/common_interface_defs.h>

#include "fuzz.h"

struct fuzz_target *fuzz_targets;

void fuzz_one(const struct fuzz_target *target, const void *bytes, size_t size)
{
	char *copy __free(free) = memcpy(xcalloc(size + 1, 1), bytes, size);

	target->run((struct input){ copy, size });
}

/* The fuzzer closes standard error to hush the parsers; the sanitizers keep a way to it. */
void fuzz_broken(const char *file, int line, const char *condition)
{
	__sanitizer_report_error_summary(xasprintf("%s:%d: expected %s", file, line, condition));
	abort();
}

u64 take_bytes(struct input *input, int count)
{
	u64 number = 0;

	for (int i = 0; i < count && input->size; i++, input->size--)
		number |= (u64)(u8)*input->bytes++ << (8 * i);
	return number;
}

char *take_line(struct input *input)
{
	size_t length = strcspn(input->bytes, "\n"), taken = min(length + 1, input->size);
	char *line = must(strndup(input->bytes, length));

	input->bytes += taken;
	input->size -= taken;
	return line;
}
