// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the shared libraries that a program needs. ldd would run the program's loader, which will
 * not do for another architecture, or for a program that a stranger sent.
 */
#include "guest/guest.h"
#include "util/elf_file.h"

static const char *const folders[] = {
	"usr/lib/x86_64-linux-gnu",
	"lib/x86_64-linux-gnu",
	"usr/lib/aarch64-linux-gnu",
	"lib/aarch64-linux-gnu",
	"usr/lib/i386-linux-gnu",
	"usr/lib32",
	"usr/lib64",
	"usr/lib",
	"usr/local/lib",
	NULL,
};

static GElf_Half machine_of(Elf *elf)
{
	GElf_Ehdr header;

	return gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE;
}

/* Adds `path` to `found` if it is a library for `machine`, and frees it. */
static bool try_library(const struct guest *guest, char *path, GElf_Half machine, words_t *found)
{
	Elf *library __free(elf_end) = open_elf(path);
	bool fits = machine_of(library) == machine;

	if (fits && !words_have(found, path)) {
		words_add(found, "%s", path);
		find_libraries(guest, path, found);
	}
	free(path);
	return fits;
}

/* If one is not found, the guest's loader names it when the program starts. */
static void find_library(const struct guest *guest, const char *name, GElf_Half machine,
			 words_t *found)
{
	char *const *parts = guest->parts.items;

	if (!name || strchr(name, '/'))
		return;
	if (try_library(guest, xasprintf("%s/%s", parts[PART_PROGRAMS], name), machine, found))
		return;
	for_each_word(folder, folders)
		if (try_library(guest, xasprintf("%s/%s/%s", parts[PART_SYSROOT], *folder, name),
				machine, found))
			return;
}

void find_libraries(const struct guest *guest, const char *program, words_t *found)
{
	Elf *elf __free(elf_end) = open_elf(program);
	GElf_Shdr header;
	Elf_Scn *section = next_elf_section(elf, NULL, SHT_DYNAMIC, &header);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
		if (entry.d_tag == DT_NEEDED)
			find_library(guest, elf_strptr(elf, header.sh_link, entry.d_un.d_val),
				     machine_of(elf), found);
	/* glibc opens this one itself, when a thread exits. */
	if (section)
		find_library(guest, "libgcc_s.so.1", machine_of(elf), found);
}

bool is_32_bit(const char *path)
{
	Elf *elf __free(elf_end) = open_elf(path);

	return gelf_getclass(elf) == ELFCLASS32;
}
