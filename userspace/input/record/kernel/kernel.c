// SPDX-License-Identifier: GPL-2.0
/* Records the running kernel's kmem events while a command runs, and writes them as they come. */
#include <unistd.h>

#include "input/record/kernel/kmem.h"
#include "input/record/record.h"
#include "input/record/kernel/relay.h"
#include "input/record/writer.h"
#include "input/read/kmem.h"
#include "util/child.h"
#include "util/memory.h"
#include "util/numeral.h"

#define INIT_PID 1

struct recorder {
	struct kmem_probes *probes;
	struct relay relay;
	struct writer writer; /* unless the trace is relayed */
	bool relayed;
	u32 pid;
	struct map own_blocks; /* a set of addresses */
	u64 latest_ns;
	struct text text; /* lines that are not yet written */
	char buffer[RELAY_MAX];
};

static void flush(struct recorder *recorder)
{
	struct text *text = &recorder->text;

	if (text->length && recorder->relayed)
		relay_send(&recorder->relay, text->buffer, text->length);
	else if (text->length)
		writer_add(&recorder->writer, &(struct line){ text->buffer, text->length - 1 });
	*text = text_in(recorder->buffer, sizeof(recorder->buffer));
}

/* The main thread only starts the command. A relayed trace passes through the guest's init. */
static bool writes_trace(const struct recorder *recorder, const struct kmem_event *event)
{
	return event->tgid == recorder->pid ? event->pid != recorder->pid :
					      recorder->relayed && event->tgid == INIT_PID;
}

/* Writing the trace allocates too. Those blocks are left out, whoever frees them. */
static bool is_own(struct recorder *recorder, const struct kmem_event *event)
{
	bool allocates = event->kind == KMEM_KMALLOC || event->kind == KMEM_CACHE_ALLOC ||
			 event->kind == KMEM_PAGE_ALLOC;
	void *known;

	if (allocates && writes_trace(recorder, event)) {
		xmap_insert(&recorder->own_blocks, event->address);
		return true;
	}
	known = map_find(&recorder->own_blocks, event->address);
	if (known)
		map_remove(&recorder->own_blocks, known);
	return known && !allocates;
}

static void write_event(const struct kmem_event *taken, void *arg)
{
	struct recorder *recorder = arg;
	struct kmem_event event = *taken;

	if (is_own(recorder, &event))
		return;
	/* Two CPUs can read the clock in one order, and reach the ring in the other. */
	event.ns = recorder->latest_ns = max(event.ns, recorder->latest_ns);
	kmem_format_event(recorder->probes, &event, &recorder->text);
	if (recorder->text.size - recorder->text.length < KMEM_LINE_MAX)
		flush(recorder);
}

static void report_losses(struct recorder *recorder, struct kmem_losses losses)
{
	if (losses.missed) {
		text_add(&recorder->text, KMEM_MISSED_CALLS " %llu\n", losses.missed);
		fprintf(stderr, "alloclab: the kernel's probes missed %s call%s of its allocator\n",
			COUNT(losses.missed), PLURAL(losses.missed));
	}
	if (losses.dropped) {
		text_add(&recorder->text, KMEM_ENDED_EARLY " %llu events dropped\n",
			 losses.dropped);
		fprintf(stderr,
			"alloclab: the trace could not be written fast enough, so it ends early, "
			"without its last %s event%s\n",
			COUNT(losses.dropped), PLURAL(losses.dropped));
	}
}

static int trace_command(struct recorder *recorder, char *const *command, int *status, char *why)
{
	struct kmem_losses losses;
	struct drain *drain;
	pid_t pid;
	int error;

	text_add(&recorder->text, "# tracer: nop\n");
	error = drain_start(recorder->probes, &drain, why);
	if (error)
		return error;
	kmem_start(recorder->probes);
	error = child_run(command, STDOUT_FILENO, &pid, status, why);
	losses = kmem_stop(recorder->probes);
	drain_stop(drain);
	report_losses(recorder, losses);
	flush(recorder);
	return error;
}

int record_kernel(const char *output, const char *layer, char *const *command, int *status,
		  char *why)
{
	struct recorder recorder = { .pid = getpid(), .own_blocks = MAP_OF(u8) };
	int error;

	recorder.text = text_in(recorder.buffer, sizeof(recorder.buffer));
	recorder.relayed = relay_open(&recorder.relay);
	error = recorder.relayed ? 0 : writer_open(&recorder.writer, output, output, why);
	if (error)
		return error;
	error = kmem_attach(layer, write_event, &recorder, &recorder.probes, why);
	if (!error) {
		error = trace_command(&recorder, command, status, why);
		kmem_detach(recorder.probes);
	}
	map_destroy(&recorder.own_blocks);
	return recorder.relayed ? relay_close(&recorder.relay, error, why) :
				  writer_close(&recorder.writer, error, why);
}
