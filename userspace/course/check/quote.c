// SPDX-License-Identifier: GPL-2.0
/* Quoting what a compiler, a student's code or a guest's kernel printed. */
#include "course/check/quote.h"

#include "plugin/student.h"
#include "util/kernel_log.h"

#define LOG_LINES    24
#define PLUGIN_LINES 10

const char *last_lines(const char *text, size_t lines)
{
	const char *at = text + strlen(text);

	for (at -= at > text; at > text; at--)
		if (at[-1] == '\n' && !--lines)
			break;
	return at;
}

void quote_first_lines(const char *text, size_t lines, FILE *out)
{
	for (; *text && lines; lines--) {
		size_t length = strcspn(text, "\n");

		fprintf(out, "  | %.*s\n", (int)min_t(u64, length, 200), text);
		text += length + !!text[length];
	}
}

void quote_last_lines(const char *text, size_t lines, FILE *out)
{
	quote_first_lines(last_lines(text, lines), lines, out);
}

/* Registers, and the frames of the reporting and of the system call. */
static bool is_noise(const char *line)
{
	static const char *const marks[] = {
		"RSP:",	       "RAX:",	       "RDX:",	   "RBP:",    "R10:",	 "R13:",
		"FS: ",	       "CS: ",	       "CR2:",	   "Code:",   " ? ",	 "TASK>",
		"PGD ",	       "====",	       "Hardware", "Tainted", "kasan_",	 "__asan",
		"dump_stack",  "print_report", "syscall",  "SYSCALL", "x64_sys", "_module+",
		"_from_file+", "_initcall+",   "RIP: 0033"
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(line, marks[i]))
			return true;
	return !*line;
}

void quote_kernel_log(const char *log, FILE *out)
{
	char *copy __free(free) = xstrdup(first_warning(log) ?: last_lines(log, LOG_LINES));
	char *rest = copy, *line;

	for (size_t shown = 0; shown < LOG_LINES && (line = strsep(&rest, "\n"));) {
		if (line[0] == '[' && strstr(line, "] "))
			line = strstr(line, "] ") + 2;
		if (is_noise(line))
			continue;
		quote_first_lines(line, 1, out);
		shown++;
	}
}

void quote_plugin_output(const struct remote_plugin *plugin, FILE *out)
{
	char *printed __free(free) = NULL;

	if (!plugin)
		return;
	printed = sandbox_read(&plugin->build->sandbox, REMOTE_LOG, SOURCE_LIMIT);
	if (*printed)
		fputs("The end of its output, which is cut at 64 KiB:\n", out);
	quote_last_lines(printed, PLUGIN_LINES, out);
}
