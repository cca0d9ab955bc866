/* SPDX-License-Identifier: GPL-2.0 */
/* Opening an ELF file with libelf, and finding its sections. */
#ifndef ALLOCLAB_UTIL_ELF_FILE_H
#define ALLOCLAB_UTIL_ELF_FILE_H

#include <gelf.h>

#include "util/memory.h"

/* Close it with elf_end(). Returns NULL on failure, which libelf's functions all accept. */
Elf *open_elf(const char *path);
DEFINE_FREE(elf_end, Elf *, elf_end(_T))

/* The next section of this type, with its header; or NULL. To start, `section` is NULL. */
Elf_Scn *next_elf_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header);

#endif
