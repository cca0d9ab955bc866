// SPDX-License-Identifier: GPL-2.0
/* Works out why a program, or some of its calls, were missed. */
#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "input/record/inputs.h"
#include "input/record/gaps.h"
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

static bool names_a_loader(int file, const Elf64_Ehdr *header)
{
	Elf64_Phdr segment;

	for (int i = 0; i < header->e_phnum; i++)
		if (pread(file, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment)) >
			    0 &&
		    segment.p_type == PT_INTERP)
			return true;
	return false;
}

static const char *why_missed(const char *path)
{
	const char *cause = "it, or its interpreter, is statically linked or failed to load";
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf64_Ehdr header;
	struct stat status;

	if (!stat(path, &status) && status.st_mode & (S_ISUID | S_ISGID))
		cause = "it is set-user-ID or set-group-ID, so the loader preloads nothing";
	else if (read(file, &header, sizeof(header)) != sizeof(header) ||
		 memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		;
	else if (header.e_ident[EI_CLASS] != ELFCLASS64)
		cause = "it is a 32-bit program";
	else if (!names_a_loader(file, &header))
		cause = "it is statically linked";
	else
		cause = "it failed to load, gained privileges or was under another recorder";
	if (file >= 0)
		close(file);
	return cause;
}

void gaps_of_exec(words_t *gaps, const struct exec *exec)
{
	char *path;

	if (exec->entered || exec->failed)
		return;
	path = program_path(exec->path);
	gaps_add(
		gaps, "nothing was recorded of %s: %s", base_name(path),
		exec->gaps & GAP_ACCESS ?
			"its user or its root folder keeps it from the recorder's files in TMPDIR" :
			why_missed(path));
	free(path);
}
