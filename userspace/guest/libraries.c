// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the shared libraries that a program needs. ldd would run the program's loader, which will
 * not do for another architecture, or for a program that a stranger sent.
 */
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "guest/guest.h"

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

struct object {
	int file;
	Elf *elf;
	GElf_Half machine; /* EM_NONE if it is no ELF file */
};

static struct object object_open(const char *path)
{
	struct object object = { .file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	object.elf = elf_begin(object.file, ELF_C_READ, NULL);
	if (gelf_getehdr(object.elf, &header))
		object.machine = header.e_machine;
	return object;
}

static void object_close(struct object *object)
{
	elf_end(object->elf);
	if (object->file >= 0)
		close(object->file);
}

/* Takes `path` if it is a library for `machine`. */
static bool try_library(const struct guest *guest, char *path, GElf_Half machine, words_t *found)
{
	struct object library = object_open(path);
	bool fits = library.machine == machine;

	object_close(&library);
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
	struct object object = object_open(program);
	Elf_Scn *section = NULL;

	while (object.machine && (section = elf_nextscn(object.elf, section))) {
		GElf_Shdr header;
		GElf_Dyn entry;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
			continue;
		for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
			if (entry.d_tag == DT_NEEDED)
				find_library(
					guest,
					elf_strptr(object.elf, header.sh_link, entry.d_un.d_val),
					object.machine, found);
		/* glibc opens this one itself, when a thread exits. */
		find_library(guest, "libgcc_s.so.1", object.machine, found);
	}
	object_close(&object);
}

bool is_32_bit(const char *path)
{
	struct object object = object_open(path);
	bool narrow = gelf_getclass(object.elf) == ELFCLASS32;

	object_close(&object);
	return narrow;
}
