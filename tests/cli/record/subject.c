// SPDX-License-Identifier: GPL-2.0
/* Programs with known allocations, for record.bats. The first argument picks one. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept;
static volatile size_t huge = SIZE_MAX / 2;

static void leak(int count)
{
	while (count--)
		kept = malloc(24);
}

/* 8 allocations and 2 that fail, 2 reallocs, and 8 frees. */
static int family(void)
{
	void *blocks[7] = { calloc(3, 7),    realloc(NULL, 5), aligned_alloc(64, 64),
			    memalign(32, 8), valloc(9),	       pvalloc(9) };

	if (posix_memalign(&blocks[6], 16, 40) || malloc(huge) || realloc(blocks[0], huge))
		return 1;
	blocks[1] = reallocarray(realloc(blocks[1], 500), 100, 50);
	kept = realloc(malloc(1), 0); /* NOLINT */
	for (int i = 0; i < 7; i++)
		free(blocks[i]);
	return 0;
}

static void *trade(void *unused)
{
	for (int i = 0; i < 20000; i++)
		free(__atomic_exchange_n(&kept, realloc(malloc(16), 17 + i % 99),
					 __ATOMIC_SEQ_CST));
	return NULL;
}

static int threads(void)
{
	pthread_t traders[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&traders[i], NULL, trade, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(traders[i], NULL);
	free(kept);
	return 0;
}

static int forks(void)
{
	leak(2);
	if (!fork()) {
		free(kept);
		leak(50);
		_exit(0);
	}
	leak(1);
	return wait(NULL) < 0;
}

static int die(void)
{
	for (int file = 0; file < 1024; file++)
		close(file);
	leak(30000);
	return raise(SIGKILL);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "threads"))
		return threads();
	if (!strcmp(argv[1], "fork"))
		return forks();
	if (!strcmp(argv[1], "die"))
		return die();
	if (strcmp(argv[1], "exec") != 0)
		return family();
	leak(5);
	return execlp(argv[0], argv[0], "family", NULL);
}
