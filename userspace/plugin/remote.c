// SPDX-License-Identifier: GPL-2.0
/*
 * The checker's side of a runner. The runner reports each load and store that a call made on its
 * copy of the heap, and they are made again here, on the real one, where they are checked and
 * counted.
 *
 * A runner could lie by leaving loads out: it could read its copy through a pointer, or keep notes
 * in memory that nobody counts. So some calls, which it cannot pick out, are audited. A second
 * runner makes the call again. That one has no heap and no history, only the static variables and
 * the answer to each load as it asks, and it must do exactly what the first one claimed.
 */
#include "plugin/remote.h"

#include "base/random.h"
#include "plugin/link.h"

#define AUDIT_ONE_IN 32

struct remote {
	const struct build *build;
	struct plugin_memory *memory;
	struct link runner;
	struct link auditor;
	u64 audit;
	VECTOR(struct report) claimed; /* the call under way, if it is to be audited */
	char statics[STATIC_LIMIT];    /* as the last call left them */
	bool called;
};

static void watch_statics(struct remote *remote, struct link *link)
{
	const struct symbols *symbols = &remote->build->symbols;

	for (size_t i = 0; i < symbols->all.count; i++)
		if (symbol_is_variable(&symbols->all.items[i]))
			link_order(link, ORDER_WATCH,
				   { symbols->all.items[i].address, symbols->all.items[i].size });
}

int remote_open(const struct build *build, struct plugin_memory *memory, u64 audit,
		struct remote **opened, char *why)
{
	struct remote *remote = xcalloc(1, sizeof(*remote));
	u64 heap = ALIGN_DOWN(memory->heap.size, PLUGIN_WORD), meta = plugin_meta_limit(heap + 16);
	const char *log = build->sandbox.confined ? REMOTE_LOG : NULL;
	int error = link_open(&remote->runner, build, log, heap + meta, why);

	remote->build = build;
	remote->memory = memory;
	remote->audit = audit;
	if (!error && audit)
		error = link_open(&remote->auditor, build, "auditor.log", 0, why);
	if (error) {
		remote_close(remote);
		return error;
	}
	link_order(&remote->runner, ORDER_MAP, { heap, meta });
	if (audit) {
		watch_statics(remote, &remote->runner);
		watch_statics(remote, &remote->auditor);
	}
	*opened = remote;
	return 0;
}

void remote_close(struct remote *remote)
{
	link_close(&remote->runner);
	link_close(&remote->auditor);
	free(remote->claimed.items);
	free(remote);
}

void remote_poke(struct remote *remote, u64 offset, u64 size)
{
	const struct plugin_memory *memory = remote->memory;
	const u8 *area = offset < PLUGIN_META ? memory->heap.bytes : memory->meta.bytes;

	link_order(&remote->runner, ORDER_POKE, { offset, size });
	link_send(&remote->runner, area + offset % PLUGIN_META, size);
}

/* Does on the real heap what the runner says that it did on its copy. */
static void repeat(struct plugin_memory *memory, const struct report *report)
{
	switch (report->kind) {
	case REPORT_LOAD:
		if (plugin_load(memory, report->offset, report->line) != report->value)
			plugin_fail(memory, "stray-write",
				    "loaded a word at %s:%u that was changed, and not by store()",
				    memory->file, report->line);
		break;
	case REPORT_STORE:
		plugin_store(memory, report->offset, report->value, report->line);
		break;
	case REPORT_SPIN:
		plugin_fail(memory, "hang", "is in a loop that makes no load or store");
		break;
	case REPORT_RETURN:
		break;
	default:
		plugin_fail(memory, "tampering", "wrote on the channel to the checker");
	}
}

static void order_call(struct link *link, u64 function, const struct plugin_call *call)
{
	link_order(link, ORDER_CALL,
		   { function, call->argument[0], call->argument[1], call->argument[2] });
}

static void audit(struct remote *remote, u64 function)
{
	struct link *link = &remote->auditor;
	char statics[STATIC_LIMIT];
	bool same = true;

	order_call(link, function, &remote->memory->call);
	for (size_t i = 0; same && i < remote->claimed.count; i++) {
		const struct report *claim = &remote->claimed.items[i];
		struct report did;

		same = link_receive(link, &did, sizeof(did)) && did.kind == claim->kind &&
		       did.offset == claim->offset &&
		       (did.value == claim->value || did.kind == REPORT_LOAD ||
			(did.kind == REPORT_RETURN && remote->memory->call.is_void));
		if (claim->kind == REPORT_LOAD)
			link_send(link, &claim->value, sizeof(claim->value));
	}
	if (same && link_receive(link, statics, sizeof(statics)) &&
	    !memcmp(statics, remote->statics, sizeof(statics)))
		return;
	if (link->timed_out)
		link_blame(link, remote->memory);
	plugin_fail(remote->memory, "hidden-state",
		    "did something else when made again, with the same statics and the same loads");
}

/* The statics are known only once a call has reported them. */
static bool choose_audit(struct remote *remote)
{
	if (!remote->auditor.pid || !remote->called || random_below(&remote->audit, AUDIT_ONE_IN))
		return false;
	remote->claimed.count = 0;
	link_order(&remote->auditor, ORDER_STATICS);
	link_send(&remote->auditor, remote->statics, sizeof(remote->statics));
	return true;
}

u64 remote_call(struct remote *remote)
{
	struct plugin_memory *memory = remote->memory;
	const struct symbol *function =
		symbols_find(&remote->build->symbols, memory->call.function);
	bool audited = choose_audit(remote);
	struct report report = { 0 };

	remote->called = true;
	if (!function) {
		plugin_fail(memory, "missing-function", "is not defined in %s", memory->file);
		return ALLOCLAB_NONE;
	}
	if (memory->call.given.size)
		remote_poke(remote, memory->call.given.offset, memory->call.given.size);
	order_call(&remote->runner, function->address, &memory->call);
	while (!plugin_failed(memory) && report.kind != REPORT_RETURN) {
		if (!link_receive(&remote->runner, &report, sizeof(report)) ||
		    (report.kind == REPORT_RETURN &&
		     !link_receive(&remote->runner, remote->statics, sizeof(remote->statics))))
			link_blame(&remote->runner, memory);
		else
			repeat(memory, &report);
		if (audited)
			*vector_push(&remote->claimed) = report;
	}
	if (audited && !plugin_failed(memory))
		audit(remote, function->address);
	return plugin_failed(memory) ? ALLOCLAB_NONE : report.value;
}

/* ---- As an allocator ---- */

static int open_copy(const struct plugin *plugin, struct plugin_memory *memory, void **copy)
{
	const struct remote_plugin *remote = container_of(plugin, struct remote_plugin, plugin);
	char why[ALLOCLAB_MESSAGE_MAX];
	struct remote *opened = NULL;
	int error = remote_open(remote->build, memory, remote->audit, &opened, why);

	if (error)
		fprintf(stderr, "alloclab: %s\n", why);
	*copy = opened;
	return error;
}

static void close_copy(void *copy)
{
	remote_close(copy);
}

static u64 call_copy(void *copy)
{
	return remote_call(copy);
}

void remote_plugin_init(struct remote_plugin *remote, const struct build *build)
{
	*remote = (struct remote_plugin){
		.plugin.allocator.name = build->name,
		.plugin.has_metadata = symbols_find(&build->symbols, "my_metadata"),
		.plugin.has_realloc = symbols_find(&build->symbols, "my_realloc"),
		.plugin.open = open_copy,
		.plugin.close = close_copy,
		.plugin.call = call_copy,
		.build = build,
	};
}
