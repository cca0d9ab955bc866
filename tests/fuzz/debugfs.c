// SPDX-License-Identifier: GPL-2.0
/* The module's reader of debugfs requests, compiled for the host. */
#include <limits.h>

#include "core/arena.h"
#include "fuzz.h"

#define S64_MAX LLONG_MAX
#include "../../kmod/linux/request_line.c" /* NOLINT(bugprone-suspicious-include) */

void fuzz_debugfs(struct input input)
{
	for (const char *text = input.bytes, *before; *text;) {
		char buffer[128];
		struct text complaint = text_in(buffer, sizeof(buffer));
		struct alloclab_request request;

		before = text;
		if (!request_line_read(&text, &request, &complaint)) {
			expect(complaint.length);
			return;
		}
		expect(text > before);
		/* The module runs these requests without checking them again. */
		expect(!request.op || !batch_check(&request, 1));
	}
}
