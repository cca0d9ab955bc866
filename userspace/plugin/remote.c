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
#include "plugin/connection.h"

#define AUDIT_ONE_IN 32

struct remote {
	const struct build *build;
	struct plugin_memory *memory;
	struct connection runner;
	struct connection auditor;
	u64 audit;
	VECTOR(struct wire_report) claimed; /* the call under way, if it is to be audited */
	char statics[STATIC_LIMIT];	    /* as the last call left them */
	bool called;
};

static void watch_statics(struct remote *remote, struct connection *connection)
{
	for (size_t i = 0; i < remote->build->symbols.all.count; i++) {
		const struct symbol *symbol = &remote->build->symbols.all.items[i];

		if (symbol->kind == SYMBOL_VARIABLE)
			connection_command(connection, COMMAND_WATCH,
					   { symbol->address, symbol->size });
	}
}

int remote_open(const struct build *build, struct plugin_memory *memory, u64 audit,
		struct remote **opened, char *why)
{
	struct remote *remote = xcalloc(1, sizeof(*remote));
	u64 heap = ALIGN_DOWN(memory->heap.size, PLUGIN_WORD), meta = plugin_meta_limit(heap + 16);
	const char *log = build->sandbox.confined ? REMOTE_LOG : NULL;
	int error = connection_open(&remote->runner, build, log, heap + meta, why);

	remote->build = build;
	remote->memory = memory;
	remote->audit = audit;
	if (!error && audit)
		error = connection_open(&remote->auditor, build, "auditor.log", 0, why);
	if (error) {
		remote_close(remote);
		return error;
	}
	connection_command(&remote->runner, COMMAND_MAP, { heap, meta });
	if (audit) {
		watch_statics(remote, &remote->runner);
		watch_statics(remote, &remote->auditor);
	}
	*opened = remote;
	return 0;
}

void remote_close(struct remote *remote)
{
	connection_close(&remote->runner);
	connection_close(&remote->auditor);
	free(remote->claimed.items);
	free(remote);
}

void remote_write(struct remote *remote, u64 offset, u64 size)
{
	const struct plugin_memory *memory = remote->memory;
	const u8 *area = offset < PLUGIN_META ? memory->heap.bytes : memory->meta.bytes;

	connection_command(&remote->runner, COMMAND_WRITE, { offset, size });
	connection_send(&remote->runner, area + offset % PLUGIN_META, size);
}

/* Does on the real heap what the runner says that it did on its copy. */
static void repeat(struct plugin_memory *memory, const struct wire_report *report)
{
	switch (report->kind) {
	case REPORT_LOAD:
		if (plugin_load(memory, report->offset, report->line) != report->value)
			plugin_fail(memory, SYMPTOM_STRAY_WRITE,
				    "loaded a word at %s:%u that was changed, and not by store()",
				    memory->file, report->line);
		break;
	case REPORT_STORE:
		plugin_store(memory, report->offset, report->value, report->line);
		break;
	case REPORT_SPIN:
		plugin_fail(memory, SYMPTOM_HANG, "is in a loop that makes no load or store");
		break;
	case REPORT_RETURN:
		break;
	default:
		plugin_fail(memory, SYMPTOM_TAMPERING, "wrote on the channel to the checker");
	}
}

static void send_call(struct connection *connection, u64 function, const struct plugin_call *call)
{
	connection_command(connection, COMMAND_CALL,
			   { function, call->argument[0], call->argument[1] });
}

static void audit(struct remote *remote, u64 function)
{
	struct connection *connection = &remote->auditor;
	bool is_void = plugin_functions[remote->memory->call.function].is_void;
	char statics[STATIC_LIMIT];
	bool same = true;

	send_call(connection, function, &remote->memory->call);
	for (size_t i = 0; same && i < remote->claimed.count; i++) {
		const struct wire_report *claim = &remote->claimed.items[i];
		struct wire_report did;

		same = connection_receive(connection, &did, sizeof(did)) &&
		       did.kind == claim->kind && did.offset == claim->offset &&
		       (did.value == claim->value || did.kind == REPORT_LOAD ||
			(did.kind == REPORT_RETURN && is_void));
		if (claim->kind == REPORT_LOAD)
			connection_send(connection, &claim->value, sizeof(claim->value));
	}
	if (same && connection_receive(connection, statics, sizeof(statics)) &&
	    !memcmp(statics, remote->statics, sizeof(statics)))
		return;
	if (connection->timed_out)
		connection_fail(connection, remote->memory);
	plugin_fail(remote->memory, SYMPTOM_HIDDEN_STATE,
		    "did something else when made again, with the same statics and the same loads");
}

/* The statics are known only once a call has reported them. */
static bool choose_audit(struct remote *remote)
{
	if (!remote->auditor.pid || !remote->called || random_below(&remote->audit, AUDIT_ONE_IN))
		return false;
	remote->claimed.count = 0;
	connection_command(&remote->auditor, COMMAND_STATICS);
	connection_send(&remote->auditor, remote->statics, sizeof(remote->statics));
	return true;
}

u64 remote_call(struct remote *remote)
{
	struct plugin_memory *memory = remote->memory;
	const struct symbol *function = remote->build->symbols.functions[memory->call.function];
	bool audited = choose_audit(remote);
	struct wire_report report = { 0 };

	remote->called = true;
	if (!function) {
		plugin_fail(memory, SYMPTOM_MISSING_FUNCTION, "is not defined in %s", memory->file);
		return ALLOCLAB_NONE;
	}
	if (memory->call.given.size)
		remote_write(remote, memory->call.given.offset, memory->call.given.size);
	send_call(&remote->runner, function->address, &memory->call);
	while (!plugin_failed(memory) && report.kind != REPORT_RETURN) {
		if (!connection_receive(&remote->runner, &report, sizeof(report)) ||
		    (report.kind == REPORT_RETURN &&
		     !connection_receive(&remote->runner, remote->statics,
					 sizeof(remote->statics))))
			connection_fail(&remote->runner, memory);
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

static int open_instance(const struct plugin *plugin, struct plugin_memory *memory, void **instance)
{
	struct remote_plugin *remote = container_of(plugin, struct remote_plugin, plugin);
	char why[ALLOCLAB_MESSAGE_MAX];
	struct remote *opened = NULL;
	int error = remote_open(remote->build, memory, remote->audit, &opened, why);

	if (error)
		fprintf(stderr, "alloclab: %s\n", why);
	remote->fault = &memory->fault;
	*instance = opened;
	return error;
}

static void close_instance(void *instance)
{
	remote_close(instance);
}

static u64 call_instance(void *instance)
{
	return remote_call(instance);
}

void remote_plugin_init(struct remote_plugin *remote, const struct build *build)
{
	*remote = (struct remote_plugin){
		.plugin.allocator.name = build->name,
		.plugin.has_metadata = build->symbols.functions[MY_METADATA],
		.plugin.has_realloc = build->symbols.functions[MY_REALLOC],
		.plugin.open = open_instance,
		.plugin.close = close_instance,
		.plugin.call = call_instance,
		.build = build,
	};
}
