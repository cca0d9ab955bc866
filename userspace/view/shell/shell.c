// SPDX-License-Identifier: GPL-2.0
/* The shell's loop, and its own commands. Any other line is script. */
#include "view/shell/shell.h"

#include "format/dump.h"
#include "input/words.h"
#include "lib/catalog.h"
#include "util/numeral.h"
#include "util/strings.h"
#include "util/table.h"
#include "view/shell/prompt.h"
#include "view/text/short_text.h"

#define STATEMENTS 5

static const char *const manual_help[STATEMENTS][2] = {
	{ "alloc a 20 [align=64]", "take 20 bytes, and call the block a" },
	{ "realloc a 64", "change its size" },
	{ "free a, free @48", "give it back, by name or by offset" },
	{ "write a 0 24", "touch 24 bytes from byte 0; read likewise" },
	{ "let c a", "a second name for the block" },
};

static const char *const collector_help[STATEMENTS][2] = {
	{ "new p refs=2 bytes=16", "a new object, held by the root p" },
	{ "set p.0 q", "point p's slot 0 at q's object, or at nil" },
	{ "let r p.0", "point the root r at that; or at a root's object, or nil" },
	{ "store p 0 7, load p 0", "write or read a number in p's data" },
	{ "collect, step 100", "a whole collection, or so much incremental work" },
};

static int do_help(struct shell *shell, const char *rest, char *why);

static int do_undo(struct shell *shell, const char *rest, char *why)
{
	struct session *session = &shell->session;
	size_t line = session->script.count;
	char *undone __free(free) = NULL;
	int error;

	while (line && !session->script.items[line - 1].acts)
		line--;
	if (!line)
		return explain(why, -EINVAL, "there is nothing to undo");
	undone = xstrdup(session->script.items[line - 1].text);
	error = session_rewind(session, session->spec, line - 1, why);
	if (error)
		return error;
	printf("undid: %s\n", undone);
	session_draw(session);
	return 0;
}

static int do_use(struct shell *shell, const char *spec, char *why)
{
	struct session *session = &shell->session;
	int error;

	if (!*spec)
		return explain(why, -EINVAL, "use needs an allocator, as in `use slab:slab=128`");
	error = session_rewind(session, spec, session->script.count, why);
	if (error)
		return error;
	printf("the same requests on %s: %llu failed, %llu rejected\n", session_spec(session),
	       replay_totals(session->replay)->failed, replay_totals(session->replay)->rejected);
	session_draw(session);
	return 0;
}

static int save(struct shell *shell, const char *path, bool replace, char *why)
{
	char *script __free(free) = session_script(&shell->session);
	int error = save_script(&shell->saver, path, replace, script, why);

	if (!error)
		printf("saved %s%s\n", shell->saver.path,
		       shell->saver.outbox ? "; it leaves the guest when you quit" : "");
	return error;
}

static int do_save(struct shell *shell, const char *path, char *why)
{
	return save(shell, path, false, why);
}

static int do_replace(struct shell *shell, const char *path, char *why)
{
	return save(shell, path, true, why);
}

static int do_history(struct shell *shell, const char *rest, char *why)
{
	for (size_t i = 0; i < shell->session.script.count; i++)
		printf("%3zu  %s\n", i + 1, shell->session.script.items[i].text);
	return 0;
}

static int do_stats(struct shell *shell, const char *rest, char *why)
{
	char lines[DUMP_STATS_MAX];
	struct text text = text_in(lines, sizeof(lines));
	struct alloclab_stats stats;
	int error = alloclab_stats(shell->session.lab, &stats);

	if (error)
		return explain(why, error, "cannot read the statistics: %s", strerror(-error));
	dump_stats(&stats, alloclab_info(shell->session.lab)->flags, &text);
	fputs(lines, stdout);
	return 0;
}

static int do_dump(struct shell *shell, const char *name, char *why)
{
	static const char *const walks[] = {
		[ALLOCLAB_WALK_EXTENTS] = "extents",   [ALLOCLAB_WALK_BLOCKS] = "blocks",
		[ALLOCLAB_WALK_FREELIST] = "freelist", [ALLOCLAB_WALK_BITMAP] = "bitmap",
		[ALLOCLAB_WALK_EDGES] = "edges",
	};

	for (u32 kind = 0; kind < ARRAY_SIZE(walks); kind++) {
		if (walks[kind] && word_is(name, strlen(name), walks[kind])) {
			int error = alloclab_dump(shell->session.lab, kind, stdout);

			return error ? explain(why, error, "cannot dump: %s", strerror(-error)) : 0;
		}
	}
	return explain(why, -EINVAL, "dump takes extents, blocks, freelist, bitmap or edges");
}

static int do_check(struct shell *shell, const char *rest, char *why)
{
	int broken = alloclab_check(shell->session.lab, why);

	if (broken < 0)
		return explain(why, broken, "cannot check: %s", strerror(-broken));
	puts(broken ? why : "ok");
	shell->session.faulted |= broken;
	return 0;
}

static int do_quit(struct shell *shell, const char *rest, char *why)
{
	shell->done = true;
	return 0;
}

static const struct builtin {
	const char *name;
	int (*run)(struct shell *shell, const char *rest, char *why);
	const char *operand; /* NULL if it takes none */
	const char *help;    /* NULL for a second name */
} builtins[] = {
	{ "undo", do_undo, NULL, "take back the last request" },
	{ "use", do_use, "SPEC", "run all so far on another allocator, and go on there" },
	{ "history", do_history, NULL, "list the script so far" },
	{ "save", do_save, "FILE", "write it to a file; save! replaces one" },
	{ "save!", do_replace, "FILE" },
	{ "stats", do_stats, NULL, "the arena's counts" },
	{ "dump", do_dump, "WHAT", "all of the extents, blocks, freelist, bitmap or edges" },
	{ "check", do_check, NULL, "test the allocator's invariants" },
	{ "help", do_help, "", "this list" },
	{ "quit", do_quit, NULL, "or Ctrl-D" },
	{ "exit", do_quit },
};

static void add_help(struct table *table, const char *usage, const char *operand, const char *help)
{
	table_row(table);
	table_cell(table, -24, "  %s %s", usage, operand ?: "");
	table_cell(table, -1, "%s", help);
}

static int do_help(struct shell *shell, const char *rest, char *why)
{
	bool collected = alloclab_info(shell->session.lab)->collected;
	struct table table = { 0 };

	for (size_t i = 0; i < STATEMENTS; i++) {
		const char *const *row = collected ? collector_help[i] : manual_help[i];

		add_help(&table, row[0], NULL, row[1]);
	}
	add_help(&table, "show", NULL, "draw the heap again");
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		if (builtins[i].help)
			add_help(&table, builtins[i].name, builtins[i].operand, builtins[i].help);
	}
	table_print(&table, stdout);
	puts("In a picture, 20/32 is 20 bytes asked for in a block of 32, and ^ is the latest block.");
	return 0;
}

static int run_line(struct shell *shell, const char *line, char *why)
{
	const char *rest = line;
	struct word first = next_word(&rest);
	const struct builtin *builtin = builtins;
	char *operand __free(free) = NULL;
	size_t length;

	while (!word_is(first.text, first.length, builtin->name)) {
		if (++builtin == builtins + ARRAY_SIZE(builtins))
			return *skip_blanks(line) ? session_run(&shell->session, line, why) : 0;
	}
	rest = skip_blanks(rest);
	for (length = strcspn(rest, "#"); length && strchr(" \t", rest[length - 1]);)
		length--;
	if (length && !builtin->operand)
		return explain(why, -EINVAL, "%s takes nothing after it", builtin->name);
	operand = must(strndup(rest, length));
	return builtin->run(shell, operand, why);
}

static void complete(void *arg, const char *before, words_t *candidates)
{
	struct session *session = arg;
	struct word first = next_word(&before);
	struct catalog_entry allocator;

	if (word_is(first.text, first.length, "use")) {
		for (u32 i = 0; catalog_at(i, &allocator); i++)
			words_add(candidates, "%s", allocator.name);
	} else if (first.length) {
		for (u32 name = 0; name < source_info(session->source)->names; name++) {
			char spelling[STEP_TEXT_MAX];
			struct text text = text_in(spelling, sizeof(spelling));

			source_name(session->source, name, &text);
			words_add(candidates, "%s", spelling);
		}
	} else {
		for (size_t i = 0; verb_at(i); i++)
			words_add(candidates, "%s", verb_at(i));
		for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
			if (builtins[i].help)
				words_add(candidates, "%s", builtins[i].name);
		}
	}
}

static void greet(struct session *session)
{
	const struct alloclab_info *info = alloclab_info(session->lab);

	printf("%s in an arena of %s, %s. Try `%s`, or `help`.\n", session_spec(session),
	       SIZE(info->size), info->home == ALLOCLAB_KERNEL ? "in the kernel" : "on the host",
	       info->collected ? "new p refs=1" : "alloc a 20");
	view_draw(session->view, VIEW_MAP);
}

static struct short_text prompt_for(const struct session *session)
{
	const struct alloclab_info *info = alloclab_info(session->lab);
	const char *name = base_name(session->spec ?: info->name);

	return short_printf("%.*s> ", min_t(int, strcspn(name, ":"), ALLOCLAB_NAME_MAX), name);
}

int shell_run(struct shell *shell, char *why)
{
	struct session *session = &shell->session;
	struct prompt prompt = { complete, session };
	struct line line;
	int found = prompt_open(&prompt, why);

	if (found)
		return found;
	session->piped = !prompt.editor;
	if (!session->piped)
		greet(session);
	while (!shell->done &&
	       (found = prompt_read(&prompt, prompt_for(session).text, &line, why)) > 0) {
		if (!run_line(shell, line.text, why))
			continue;
		fflush(stdout);
		if (session->piped)
			fprintf(stderr, "stdin:%llu: ", line.number);
		fprintf(stderr, "%s\n", why);
		shell->bad_input = true;
	}
	if (session->undrawn)
		session_draw(session);
	prompt_close(&prompt);
	return found < 0 ? found : 0;
}
