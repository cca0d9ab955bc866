// SPDX-License-Identifier: GPL-2.0
/* Lends the user's terminal to a guest, and gives it back however the program ends. */
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "guest/guest.h"

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };
static struct sigaction earlier[ARRAY_SIZE(fatal_signals)];
static struct termios cooked;
static volatile sig_atomic_t is_raw;

unsigned int find_terminals(const struct vm_options *options)
{
	unsigned int terminals = 0;

	if (!options->out && isatty(STDOUT_FILENO)) {
		terminals |= START_TERMINAL(1);
		/* Otherwise the terminal is shared, with a pager or with the shell. */
		if (options->input && !strcmp(options->input, "-") &&
		    tcgetpgrp(STDIN_FILENO) == getpgrp())
			terminals |= START_TERMINAL(0);
	}
	if (!options->err && isatty(STDERR_FILENO))
		terminals |= START_TERMINAL(2);
	return terminals;
}

void terminal_restore(void)
{
	if (!is_raw)
		return;
	is_raw = false;
	tcsetattr(STDIN_FILENO, TCSADRAIN, &cooked);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &earlier[i], NULL);
}

static void restore_and_raise(int number)
{
	terminal_restore();
	raise(number);
}

void terminal_make_raw(void)
{
	struct sigaction action = { .sa_handler = restore_and_raise };
	struct termios raw;

	if (tcgetattr(STDIN_FILENO, &cooked))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, &earlier[i]);
	is_raw = true;
	raw = cooked;
	cfmakeraw(&raw);
	tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}
