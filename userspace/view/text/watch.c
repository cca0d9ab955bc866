// SPDX-License-Identifier: GPL-2.0
/* The live view: counts, the latest requests, and a picture, drawn again and again. */
#include "view/text/watch.h"

#include <poll.h>
#include <signal.h>
#include <termios.h>

#include "view/text/events.h"
#include "view/text/messages.h"
#include "view/text/picture.h"

#define RECENT 3
#define CTRL_C 3

struct watch {
	struct alloclab *lab;
	struct events events;
	struct alloclab_stats stats;
	char recent[RECENT][48]; /* newest last */
	u64 focus;
	bool whole_screen;
	bool keys;
	struct termios modes; /* as we found them */
};

static volatile sig_atomic_t stopped;

static void stop(int number)
{
	stopped = 1;
}

/* Several clients' events interleave, so each request gets only its own closing event's words. */
static void note_event(struct watch *watch, const struct alloclab_event *event)
{
	struct text text;

	if (event->type >= ALLOCLAB_EVENT_END || !messages[event->type].log)
		return;
	memmove(watch->recent, watch->recent + 1, (RECENT - 1) * sizeof(*watch->recent));
	text = text_in(watch->recent[RECENT - 1], sizeof(*watch->recent));
	message_add_event(&text, messages[event->type].log, event);
	watch->focus = event->size ? event->offset : ALLOCLAB_NONE;
}

/* Returns 1 if anything has happened since the last look. */
static int look(struct watch *watch)
{
	struct alloclab_stats before = watch->stats;
	int error = events_read(&watch->events, watch->lab) ?:
			    alloclab_stats(watch->lab, &watch->stats);

	for (size_t i = 0; i < watch->events.latest.count; i++)
		note_event(watch, &watch->events.latest.items[i]);
	if (error)
		return error;
	return watch->events.latest.count || memcmp(&before, &watch->stats, sizeof(before)) != 0;
}

static void draw_heading(const struct watch *watch, struct terminal *terminal)
{
	const struct alloclab_info *info = alloclab_info(watch->lab);
	const struct alloclab_stats *stats = &watch->stats;

	put(terminal, "arena %s: %s in %s%s\n", info->name, info->spec, SIZE(info->size),
	    watch->keys ? "    (q to quit)" : "");
	put(terminal, "live %llu   allocs %llu   frees %llu   failed %llu   rejected %llu\n",
	    stats->live_blocks, stats->allocs, stats->frees, stats->failed, stats->rejected);
	put(terminal, "latest:");
	for (int i = RECENT - 1; i >= 0 && *watch->recent[i]; i--)
		put(terminal, "%s %s", i < RECENT - 1 ? ";" : "", watch->recent[i]);
	put(terminal, "\n\n");
}

static int draw_frame(const struct watch *watch)
{
	struct picture picture = picture_of(watch->lab, stdout, watch->focus);
	int error;

	if (watch->whole_screen) {
		fputs("\033[H\033[J", stdout);
		if (picture.terminal.height)
			picture.terminal.lines_left = picture.terminal.height - 1;
	}
	draw_heading(watch, &picture.terminal);
	error = draw_parts(&picture, VIEW_ALL);
	end_line(&picture.terminal);
	picture_destroy(&picture);
	if (!error && fflush(stdout))
		error = -errno;
	return error;
}

/* Keys come one at a time, Ctrl-C and Ctrl-Z among them, so the screen is always given back. */
static void take_screen(struct watch *watch)
{
	struct termios modes;

	fputs("\033[?1049h\033[?25l", stdout);
	watch->keys = !tcgetattr(STDIN_FILENO, &watch->modes);
	modes = watch->modes;
	modes.c_lflag &= ~(ICANON | ECHO | ISIG);
	if (watch->keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

static void give_back_screen(const struct watch *watch)
{
	if (watch->keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &watch->modes);
	fputs("\033[?25h\033[?1049l", stdout);
}

static void pause_for(const struct watch *watch, unsigned int ms)
{
	struct pollfd keyboard = { .fd = STDIN_FILENO, .events = POLLIN };
	char key;

	if (poll(&keyboard, watch->keys, (int)ms) > 0 &&
	    (read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == CTRL_C))
		stopped = 1;
}

int watch_arena(struct alloclab *lab, unsigned int interval_ms, __u64 frames)
{
	static char frame[1 << 16]; /* a frame in one write does not flicker */
	struct watch watch = { .lab = lab, .focus = ALLOCLAB_NONE };
	u64 drawn = 0;
	int result = 0;

	setvbuf(stdout, frame, _IOFBF, sizeof(frame));
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	watch.whole_screen = isatty(STDOUT_FILENO) && !frames;
	if (watch.whole_screen)
		take_screen(&watch);
	while (!stopped && (result = look(&watch)) >= 0) {
		/* The screen may have been resized, so it is drawn even with no news. */
		if (result || watch.whole_screen) {
			result = draw_frame(&watch);
			if (result || ++drawn == frames)
				break;
		}
		pause_for(&watch, interval_ms);
	}
	if (watch.whole_screen)
		give_back_screen(&watch);
	free(watch.events.latest.items);
	return result;
}
