/* SPDX-License-Identifier: GPL-2.0 */
/* What a guest lab builds from a submission: programs, modules and eBPF objects. */
#ifndef ALLOCLAB_LAB_PRODUCTS_H
#define ALLOCLAB_LAB_PRODUCTS_H

#include "plugin/sandbox.h"
#include "course/lab/lab.h"

struct product {
	const char *name;
	struct sandbox sandbox;
	char *path;	     /* NULL if it did not build */
	const char *symptom; /* of that */
	char *messages;
};

/*
 * Makes what the lab's `builds` call `name`. A fault in the submission sets product->symptom, and
 * is no error. Call product_free() in any case.
 */
int product_build(struct product *product, const struct lab *lab, const char *folder,
		  const char *name, char *why);
void product_free(struct product *product);

#endif
