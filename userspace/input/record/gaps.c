// SPDX-License-Identifier: GPL-2.0
/* Works out why a program, or some of its calls, were missed. */
#include <sys/stat.h>

#include "base/text.h"
#include "input/record/inputs.h"
#include "input/record/gaps.h"
#include "util/elf_file.h"
#include "util/strings.h"

void gaps_add(words_t *gaps, const char *format, ...)
{
	char message[ALLOCLAB_MESSAGE_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	make_printable(message);
	if (!words_have(gaps, message))
		words_add(gaps, "%s", message);
}

void gaps_of_log(words_t *gaps, const struct log *log)
{
	static const struct {
		enum spool_gap gap;
		const char *words;
	} causes[] = {
		{ GAP_ADDRESS_SPACE, "left no address space for its log, which ends early" },
		{ GAP_OWN_MALLOC, "has a malloc built in, whose calls cannot be seen; "
				  "link it to a shared allocator" },
		{ GAP_SANITIZER, "has the malloc of a sanitizer such as ASan built in, whose calls "
				 "cannot be seen; build it without -fsanitize" },
		{ GAP_HOOKS, "calls its allocator's own functions, such as new, "
			     "and the system forbade rebinding them" },
		{ GAP_HEAPS, "makes mimalloc heaps of its own, whose blocks are not followed" },
		{ GAP_LATE_ALLOCATOR, "loaded an allocator with dlopen(), whose own functions "
				      "cannot be seen; name it in LD_PRELOAD" },
		{ GAP_WORDEXP, "gave wordexp() a command to run, which is not followed" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (log->first->gaps & causes[i].gap)
			gaps_add(gaps, "%s %s", log->first->program, causes[i].words);
	if (log->open)
		gaps_add(gaps, "%s (process %d) was still running; `record --wait` waits for it",
			 log->first->program, log->first->pid);
}

static bool names_a_loader(Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP)
			return true;
	return false;
}

static const char *why_missed(const char *path)
{
	Elf *elf __free(elf_end) = open_elf(path);
	struct stat status;

	if (!stat(path, &status) && status.st_mode & (S_ISUID | S_ISGID))
		return "it is set-user-ID or set-group-ID, so the loader preloads nothing";
	if (!elf)
		return "it, or its interpreter, is statically linked or failed to load";
	if (gelf_getclass(elf) != ELFCLASS64)
		return "it is a 32-bit program";
	if (!names_a_loader(elf))
		return "it is statically linked";
	return "it failed to load, gained privileges or was under another recorder";
}

void gaps_of_exec(words_t *gaps, const struct exec *exec)
{
	char *path __free(free) = NULL;

	if (exec->entered || exec->failed)
		return;
	path = program_path(exec->path);
	gaps_add(
		gaps, "nothing was recorded of %s: %s", base_name(path),
		exec->gaps & GAP_ACCESS ?
			"its user or its root folder keeps it from the recorder's files in TMPDIR" :
			why_missed(path));
}
