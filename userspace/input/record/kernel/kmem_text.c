// SPDX-License-Identifier: GPL-2.0
/* Words an event with the names and fields of the kernel's kmem tracepoints. */
#include "input/record/kernel/kmem.h"
#include "util/strings.h"

static void add_task(const struct kmem_event *event, struct text *text)
{
	char comm[sizeof(event->comm)];

	/* A task chooses its own name, which must not break the line. */
	memcpy(comm, event->comm, sizeof(comm));
	make_printable(comm);
	text_add(text, "%16s-%-7u [%03u] %5llu.%06llu: ", comm, event->pid, event->cpu,
		 event->ns / 1000000000, event->ns / 1000 % 1000000);
}

void kmem_format_event(struct kmem_probes *probes, const struct kmem_event *event,
		       struct text *text)
{
	add_task(event, text);
	switch ((enum kmem_kind)event->kind) {
	case KMEM_KMALLOC:
	case KMEM_CACHE_ALLOC:
		text_add(text,
			 "%s: call_site=%s ptr=%llx bytes_req=%llu bytes_alloc=%llu gfp_flags=0x%x "
			 "node=%d\n",
			 event->kind == KMEM_KMALLOC ? "kmalloc" : "kmem_cache_alloc",
			 kmem_symbol(probes, event->call_site), event->address, event->bytes_req,
			 event->bytes_alloc, event->gfp_flags, event->node);
		break;
	case KMEM_KFREE:
		text_add(text, "kfree: call_site=%s ptr=%llx\n",
			 kmem_symbol(probes, event->call_site), event->address);
		break;
	case KMEM_CACHE_FREE:
		text_add(text, "kmem_cache_free: call_site=%s ptr=%llx name=%s\n",
			 kmem_symbol(probes, event->call_site), event->address, event->cache);
		break;
	case KMEM_PAGE_ALLOC:
		text_add(text,
			 "mm_page_alloc: page=%llx pfn=0x%llx order=%u migratetype=%d "
			 "gfp_flags=0x%x\n",
			 event->address, event->pfn, event->order, event->migratetype,
			 event->gfp_flags);
		break;
	case KMEM_PAGE_FREE:
		text_add(text, "mm_page_free: page=%llx pfn=0x%llx order=%u\n", event->address,
			 event->pfn, event->order);
		break;
	}
}
