// SPDX-License-Identifier: GPL-2.0
/* Takes the host's request, runs it and answers. The host then ends the guest. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest/init/init.h"

static _Noreturn void finish(int status)
{
	channel_send(channel, FRAME_EXIT, status, NULL, 0);
	for (;;)
		pause();
}

static _Noreturn void refuse(const char *action, const char *path, int error)
{
	char message[1024];

	snprintf(message, sizeof(message), "alloclab: the guest cannot %s %.800s: %s\n", action,
		 path, strerror(error));
	channel_send_text(channel, FRAME_STREAM, STDERR_FILENO, message);
	finish(STATUS_NOT_RUNNABLE);
}

static void make_parents(char *path)
{
	/* The host's `<(command)` has a name here, which is otherwise a link into /proc. */
	if (!strncmp(path, "/dev/fd/", strlen("/dev/fd/")))
		unlink("/dev/fd");
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

static void make_folder(char *path)
{
	make_parents(path);
	if (mkdir(path, 0755) && errno != EEXIST)
		refuse("make", path, errno);
}

/* Leaves in `frame` the first one that is not part of the file. */
static void put_file(struct frame *frame)
{
	char *path __free(free) = xstrdup(frame->data);
	int file;

	make_parents(path);
	unlink(path); /* it may be a link to BusyBox */
	file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, frame->header.number);
	if (file < 0)
		refuse("make", path, errno);
	for (receive(frame); frame->header.type == FRAME_DATA; receive(frame)) {
		int error = write_fully(file, frame->data, frame->header.length);

		if (error)
			refuse("write", path, -error);
	}
	close(file);
}

static void handle_frame(struct frame *frame, struct request *request)
{
	static char parameters[sizeof(frame->data)];
	int error;

	switch (frame->header.type) {
	case FRAME_ARGUMENT:
		words_add(&request->arguments, "%s", frame->data);
		break;
	case FRAME_VARIABLE:
		putenv(xstrdup(frame->data));
		break;
	case FRAME_FOLDER:
		make_folder(frame->data);
		break;
	case FRAME_ENTER:
		make_folder(frame->data);
		if (chdir(frame->data))
			refuse("enter", frame->data, errno);
		break;
	case FRAME_GET:
		make_parents(frame->data);
		words_add(&request->wanted_files, "%s", frame->data);
		break;
	case FRAME_PARAMETERS:
		strcpy(parameters, frame->data);
		break;
	case FRAME_LOAD:
		error = load_module(frame->data, parameters);
		if (error)
			refuse("load", basename(frame->data), -error);
		parameters[0] = '\0';
		break;
	case FRAME_WINDOW:
		memcpy(&request->window, frame->data, sizeof(request->window));
		break;
	}
}

static void take_request(struct request *request)
{
	struct frame frame;

	receive(&frame);
	while (frame.header.type != FRAME_START) {
		if (frame.header.type == FRAME_PUT) {
			put_file(&frame);
		} else {
			handle_frame(&frame, request);
			receive(&frame);
		}
	}
	request->flags = frame.header.number;
}

/* Tells the host where alloclab.ko's sections landed, for a debugger, and waits for RUN. */
static void await_run(void)
{
	struct frame frame;
	FILE *list = fmemopen(frame.data, sizeof(frame.data), "w");
	glob_t found = { 0 };

	glob("/sys/module/alloclab/sections/.{text,data,bss,rodata}*", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *section __free(fclose) = fopen(found.gl_pathv[i], "r");
		char address[32];

		if (section && fscanf(section, "%31s", address) == 1)
			fprintf(list, " -s %s %s", basename(found.gl_pathv[i]), address);
	}
	globfree(&found);
	fputc('\0', list);
	fclose(list);
	channel_send_text(channel, FRAME_READY, 0, frame.data);
	receive(&frame);
}

static void return_files(const words_t *paths)
{
	for (unsigned int i = 0; i < paths->count; i++) {
		int file __free(close) = open(paths->items[i], O_RDONLY | O_NONBLOCK);
		struct stat status;

		if (file >= 0 && !fstat(file, &status) && S_ISREG(status.st_mode)) {
			channel_send(channel, FRAME_FILE, i, NULL, 0);
			if (channel_send_data(channel, file))
				die(paths->items[i]);
		}
	}
}

int main(void)
{
	struct request request = { 0 };
	int status;

	boot();
	clearenv();
	channel_send(channel, FRAME_HELLO, 0, NULL, 0);
	take_request(&request);
	await_run();
	status = run_command(&request);
	return_files(&request.wanted_files);
	finish(status);
}
