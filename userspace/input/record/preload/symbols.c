// SPDX-License-Identifier: GPL-2.0
/* Reads the loader's own tables: each object's symbols, their hash table, and its relocations. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/record/preload/symbols.h"

#define VERSION_HIDDEN 0x8000

const struct link_map *object_of_program(void)
{
	return _r_debug.r_map;
}

const struct link_map *object_of_ours(void)
{
	const struct link_map *object = object_of_program();

	while (object->l_ld != _DYNAMIC)
		object = object->l_next;
	return object;
}

static uintptr_t dynamic_value(const struct link_map *object, long tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* The loader has added the object's base already, unless the dynamic section is read-only. */
static void *dynamic_table(const struct link_map *object, long tag)
{
	uintptr_t address = dynamic_value(object, tag);

	return (void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

struct gnu_hash {
	uint32_t buckets, first_symbol, bloom_words, bloom_shift;
	uintptr_t bloom[]; /* then each bucket's first symbol, then each symbol's hash */
};

/* The low bit of a symbol's hash marks the last in its bucket. */
static void bucket_range(const struct gnu_hash *gnu, uint32_t bucket, uint32_t *first,
			 uint32_t *end)
{
	const uint32_t *buckets = (const uint32_t *)(gnu->bloom + gnu->bloom_words);
	const uint32_t *hashes = buckets + gnu->buckets;

	*first = *end = buckets[bucket];
	while (*first && !(hashes[(*end)++ - gnu->first_symbol] & 1))
		continue;
}

/* The range of the symbol table in which `name` would lie. */
static void candidates(const struct link_map *object, const char *name, uint32_t *first,
		       uint32_t *end)
{
	const struct gnu_hash *gnu = dynamic_table(object, DT_GNU_HASH);
	uint32_t hash = 5381;

	if (!gnu) {
		const uint32_t *system_v = dynamic_table(object, DT_HASH);

		*first = 0;
		*end = system_v ? system_v[1] : 0;
		return;
	}
	while (*name)
		hash = hash * 33 + (unsigned char)*name++;
	bucket_range(gnu, hash % gnu->buckets, first, end);
}

static bool same_name(const char *one, const char *other)
{
	while (*one && *one == *other)
		one++, other++;
	return *one == *other;
}

struct symbol symbol_in(const struct link_map *object, const char *name)
{
	const Elf64_Versym *versions = dynamic_table(object, DT_VERSYM);
	const char *names = dynamic_table(object, DT_STRTAB);
	Elf64_Sym *entries = dynamic_table(object, DT_SYMTAB);
	struct symbol found = { object };
	uint32_t i, end;

	for (candidates(object, name, &i, &end); i < end; i++) {
		if (entries[i].st_shndx == SHN_UNDEF ||
		    !same_name(names + entries[i].st_name, name))
			continue;
		found.entry = &entries[i];
		/* An old version serves only if there is no default one. */
		if (!versions || !(versions[i] & VERSION_HIDDEN))
			break;
	}
	if (found.entry)
		found.address = (void *)(object->l_addr + found.entry->st_value);
	if (found.entry && ELF64_ST_TYPE(found.entry->st_info) == STT_GNU_IFUNC)
		found.address = ((void *(*)(void))found.address)();
	return found;
}

struct symbol symbol_from(const struct link_map *first, const char *name)
{
	struct symbol found = { 0 };

	for (const struct link_map *object = first; object && !found.entry; object = object->l_next)
		found = symbol_in(object, name);
	return found;
}

void *symbol_next(const char *name)
{
	return symbol_from(object_of_ours()->l_next, name).address;
}

struct page {
	uintptr_t start;
	int protection;
};

static int find_protection(struct dl_phdr_info *object, size_t size, void *data)
{
	struct page *page = data;
	uintptr_t mask = -(uintptr_t)getpagesize();

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;
		uintptr_t end = start + segment->p_memsz;

		if (page->start < (start & mask))
			continue;
		if (segment->p_type == PT_GNU_RELRO && page->start < (end & mask)) {
			page->protection = PROT_READ;
			break;
		}
		if (segment->p_type == PT_LOAD && page->start < end)
			page->protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
					   (segment->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return page->protection;
}

static bool overwrite(uintptr_t *word, uintptr_t value)
{
	struct page page = { (uintptr_t)word & -(uintptr_t)getpagesize() };

	if (!dl_iterate_phdr(find_protection, &page) ||
	    mprotect((void *)page.start, getpagesize(), page.protection | PROT_WRITE))
		return false;
	*word = value;
	return !mprotect((void *)page.start, getpagesize(), page.protection);
}

bool symbol_redirect(struct symbol symbol, void *to)
{
	return ELF64_ST_TYPE(symbol.entry->st_info) != STT_GNU_IFUNC &&
	       overwrite(&symbol.entry->st_value, (uintptr_t)to - symbol.object->l_addr);
}

void symbols_redirect_hidden(void)
{
	const struct link_map *ours = object_of_ours();
	const struct gnu_hash *gnu = dynamic_table(ours, DT_GNU_HASH);
	const Elf64_Sym *entries = dynamic_table(ours, DT_SYMTAB);
	const char *names = dynamic_table(ours, DT_STRTAB);
	uint32_t i, end;

	for (uint32_t bucket = 0; bucket < gnu->buckets; bucket++) {
		for (bucket_range(gnu, bucket, &i, &end); i < end; i++) {
			struct symbol hidden =
				symbol_from(ours->l_next, names + entries[i].st_name);

			if (hidden.entry && entries[i].st_shndx != SHN_UNDEF &&
			    ELF64_ST_TYPE(entries[i].st_info) == STT_FUNC)
				symbol_redirect(hidden,
						(void *)(ours->l_addr + entries[i].st_value));
		}
	}
}

static bool rebind(const struct link_map *object, long table_tag, long size_tag,
		   void *(*replace)(const char *name, void *address))
{
	const Elf64_Rela *relocations = dynamic_table(object, table_tag);
	const Elf64_Sym *entries = dynamic_table(object, DT_SYMTAB);
	const char *names = dynamic_table(object, DT_STRTAB);
	size_t count = dynamic_value(object, size_tag) / sizeof(*relocations);
	bool done = true;

	for (size_t i = 0; i < count; i++) {
		uintptr_t *slot = (uintptr_t *)(object->l_addr + relocations[i].r_offset), wanted;
		const Elf64_Sym *entry = &entries[ELF64_R_SYM(relocations[i].r_info)];

		if (entry == entries || (uintptr_t)slot % sizeof(*slot))
			continue;
		wanted = (uintptr_t)replace(names + entry->st_name, (void *)*slot);
		if (wanted != *slot)
			done &= overwrite(slot, wanted);
	}
	return done;
}

bool symbols_rebind(void *(*replace)(const char *name, void *address))
{
	bool done = true;

	for (const struct link_map *object = object_of_program(); object; object = object->l_next)
		done &= rebind(object, DT_RELA, DT_RELASZ, replace) &&
			rebind(object, DT_JMPREL, DT_PLTRELSZ, replace);
	return done;
}
