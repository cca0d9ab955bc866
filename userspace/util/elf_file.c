// SPDX-License-Identifier: GPL-2.0
/* Opening an ELF file with libelf, and finding its sections. */
#include "util/elf_file.h"

#include <fcntl.h>

Elf *open_elf(const char *path)
{
	int file __free(close) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf *elf;

	if (file < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
	/* After ELF_C_FDREAD, libelf has no more use for the descriptor. */
	if (elf_kind(elf) == ELF_K_ELF && !elf_cntl(elf, ELF_C_FDREAD))
		return elf;
	elf_end(elf);
	return NULL;
}

Elf_Scn *next_elf_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}
