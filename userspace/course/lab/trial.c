// SPDX-License-Identifier: GPL-2.0
/* What the trials of allocators and of collectors share. */
#include "course/lab/trial.h"

#include "plugin/student.h"

#define LINES_SHOWN 10

void tell_printed(const struct remote_plugin *plugin, FILE *out)
{
	char *printed;

	if (!plugin)
		return;
	printed = sandbox_read(&plugin->build->sandbox, REMOTE_LOG, SOURCE_LIMIT);
	if (*printed)
		fputs("The end of its output, which is cut at 64 KiB:\n", out);
	quote_lines(last_lines(printed, LINES_SHOWN), LINES_SHOWN, out);
	free(printed);
}
