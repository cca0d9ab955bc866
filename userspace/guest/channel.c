// SPDX-License-Identifier: GPL-2.0
/* Sending frames, for both ends of the channel. */
#include "guest/channel.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int write_fully(int fd, const void *data, size_t length)
{
	const char *next = data;

	while (length) {
		ssize_t done = TEMP_FAILURE_RETRY(write(fd, next, length));

		if (done < 0)
			return -errno;
		next += done;
		length -= done;
	}
	return 0;
}

/* One write a frame: each costs the guest a trip out to QEMU. */
int channel_send(int channel, enum frame_type type, uint32_t number, const void *data,
		 size_t length)
{
	struct frame frame;

	if (length > CHANNEL_MAX_DATA)
		return -E2BIG;
	frame.header = (struct frame_header){ .type = type, .number = number, .length = length };
	if (length)
		memcpy(frame.data, data, length);
	return write_fully(channel, &frame, sizeof(frame.header) + length);
}

int channel_send_text(int channel, enum frame_type type, uint32_t number, const char *text)
{
	return channel_send(channel, type, number, text, strlen(text));
}

int channel_send_data(int channel, int file)
{
	char data[CHANNEL_MAX_DATA];
	ssize_t length;

	while ((length = read(file, data, sizeof(data))) > 0) {
		int error = channel_send(channel, FRAME_DATA, 0, data, length);

		if (error)
			return error;
	}
	return length ? -errno : 0;
}
