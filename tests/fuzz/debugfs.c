// SPDX-License-Identifier: GPL-2.0
/* The module's reader of debugfs requests, compiled for the host. */
#include "core/batch.h"
#include "fuzz.h"

#include "../../kmod/linux/request_line.c" /* NOLINT(bugprone-suspicious-include) */

/* Wherever a write cuts a good line, the first part must be left to wait for the rest. */
static void try_cuts(const char *line)
{
	char part[64] = "";

	for (size_t i = 0; i < sizeof(part) - 1 && !strchr("\r\n", line[i]); i++) {
		part[i] = line[i];
		expect(request_line_may_go_on(part));
	}
}

FUZZ_TARGET(debugfs)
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
		try_cuts(before);
		/* The module runs these requests without checking them again. */
		expect(!request.op || !batch_check(&request, 1));
	}
}
