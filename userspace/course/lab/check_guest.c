// SPDX-License-Identifier: GPL-2.0
/*
 * Checking a guest lab: build the submission, and run each test's command in a guest. The guest
 * only tells what happened (see kit/guest.sh); the points are kept here.
 */
#include "course/lab/boot.h"
#include "course/lab/checker.h"
#include "course/lab/products.h"
#include "util/kernel_log.h"
#include "util/paths.h"

#define LINES_SHOWN 16

struct workshop {
	const struct lab *lab;
	const char *folder;
	VECTOR(struct product) products;
	VECTOR(char *) put; /* all that goes into the guest */
	VECTOR(const struct test *) planned;
};

static int find_product(struct workshop *shop, const char *name, struct product **found, char *why)
{
	int error;

	for (*found = shop->products.items; *found < shop->products.items + shop->products.count;
	     ++*found)
		if (!strcmp((*found)->name, name))
			return 0;
	*found = vector_push(&shop->products);
	error = product_build(*found, shop->lab, shop->folder, name, why);
	if ((*found)->path)
		*vector_push(&shop->put) = xstrdup((*found)->path);
	return error;
}

/* Builds what a test needs. If the submission does not build, that is the test's verdict. */
static int provide(struct workshop *shop, const struct test *test, struct verdict *verdict,
		   char *why)
{
	for (size_t i = 0; i < json_array_size(test->needs); i++) {
		const char *name = json_string_value(json_array_get(test->needs, i));
		struct product *product;
		int error = find_product(shop, name, &product, why);
		char *account;
		size_t size;
		FILE *out;

		if (error)
			return error;
		if (!product->symptom)
			continue;
		out = must(open_memstream(&account, &size));
		quote_lines(product->messages, 30, out);
		fclose(out);
		verdict_fail(verdict, product->symptom, account);
	}
	return 0;
}

/* Call this last: it ends the list of what goes in. */
static struct vm_options guest_options(struct workshop *shop)
{
	*vector_push(&shop->put) = project_path("userspace/course/lab/guest.sh");
	*vector_push(&shop->put) = lab_path(shop->lab, "harness/tests.sh");
	*vector_push(&shop->put) = NULL;
	return (struct vm_options){ .kernel = shop->lab->kernel,
				    .no_load = true,
				    .put = (const char *const *)shop->put.items };
}

static void close_workshop(struct workshop *shop)
{
	for (size_t i = 0; i < shop->products.count; i++)
		product_free(&shop->products.items[i]);
	for (size_t i = 0; i < shop->put.count; i++)
		free(shop->put.items[i]);
	free(shop->products.items);
	free(shop->put.items);
	free(shop->planned.items);
}

/* Takes from *output the lines that start with `mark`, less the mark. */
static char *take_lines(char **output, const char *mark)
{
	char *lines = xcalloc(strlen(*output) + 1, 1), *end;

	for (char *to = lines; !strncmp(*output, mark, 2) && (end = strchr(*output, '\n'));
	     *output = end + 1)
		to = stpncpy(to, *output + 2, end - *output - 1);
	return lines;
}

/* A failing test's last line, "symptom: what happened", is the harness's own. */
static void judge(const struct test *test, const char *status, const char *said, const char *log,
		  struct verdict *verdict)
{
	bool warned = !test->warnings && first_warning(log);
	const char *last = last_lines(said, 1), *shown = last_lines(said, LINES_SHOWN);
	size_t size, symptom = strspn(last, "abcdefghijklmnopqrstuvwxyz-");
	char *account;
	FILE *out;

	if (!strcmp(status, "0") && !warned)
		return;
	out = must(open_memstream(&account, &size));
	quote_lines(shown, LINES_SHOWN, out);
	if (warned) {
		fputs("The kernel reported:\n", out);
		quote_kernel_log(log, out);
	}
	fclose(out);
	if (!strcmp(status, "timeout"))
		verdict_fail(verdict, "timeout", account);
	else if (warned && first_warning_is_stall(log))
		verdict_fail(verdict, "hang", account);
	else if (warned)
		verdict_fail(verdict, strstr(log, "BUG: KASAN") ? "kasan" : "kernel-warning",
			     account);
	else
		verdict_fail_with(verdict, symptom && last[symptom] == ':' ? last : "failed",
				  account);
}

static size_t read_verdicts(const struct series *series, size_t next, char *output)
{
	const struct workshop *shop = series->arg;

	for (bool whole = true; whole && next < series->count; next += whole) {
		char *said = take_lines(&output, "| "), *log = take_lines(&output, "! ");

		whole = !strncmp(output, "= ", 2) && strchr(output, '\n');
		if (whole)
			judge(shop->planned.items[next], strsep(&output, "\n") + 2, said, log,
			      series->verdicts[next]);
		free(said);
		free(log);
	}
	return next;
}

static int run_planned(struct workshop *shop, const struct checker *checker,
		       struct verdict **verdicts, char *why)
{
	struct content plan;
	FILE *out = must(open_memstream(&plan.bytes, &plan.size));
	struct sandbox sandbox;
	int error;

	for (size_t i = 0; i < shop->planned.count; i++)
		fprintf(out, "%llu %s\n", checker_seed(checker, shop->planned.items[i]),
			shop->planned.items[i]->run);
	fclose(out);
	error = sandbox_open(&sandbox, false, why) ?: sandbox_put(&sandbox, "plan", &plan, why);
	*vector_push(&shop->put) = xasprintf("%s/plan", sandbox.folder ?: "");
	if (!error)
		error = series_run(&(struct series){ guest_options(shop), CHOICES("sh", "guest.sh"),
						     shop->planned.count, verdicts, read_verdicts,
						     shop },
				   why);
	sandbox_close(&sandbox);
	free(plan.bytes);
	return error;
}

int check_guest_lab(struct checker *checker, char *why)
{
	struct workshop shop = { checker->lab, checker->folder };
	size_t count = checker->tests.count;
	struct verdict *verdicts = xcalloc(count, sizeof(*verdicts));
	struct verdict **awaited = xcalloc(count, sizeof(*awaited));
	int error = 0;

	for (size_t i = 0; !error && i < count; i++) {
		error = provide(&shop, checker->tests.items[i], &verdicts[i], why);
		if (!verdicts[i].symptom[0]) {
			awaited[shop.planned.count] = &verdicts[i];
			*vector_push(&shop.planned) = checker->tests.items[i];
		}
	}
	error = error ?: run_planned(&shop, checker, awaited, why);
	for (size_t i = 0; i < count; i++) {
		if (error)
			verdict_free(&verdicts[i]);
		else
			checker_record(checker, &verdicts[i]);
	}
	close_workshop(&shop);
	free(awaited);
	free(verdicts);
	return error;
}

int lab_shell(const struct lab *lab, const char *folder, const char *const *command, char *why)
{
	struct workshop shop = { lab, folder };
	struct vm_result result = { 0 };
	struct vm_options options;
	int error = 0;

	if (!lab->kernel)
		return explain(why, -EINVAL, "%s needs no guest; try `alloclab shell -a ./%s`",
			       lab->name, lab->files[0]);
	for (size_t i = 0; !error && i < lab->tests.count; i++) {
		struct verdict verdict = { 0 };

		if (!lab->tests.items[i].hidden)
			error = provide(&shop, &lab->tests.items[i], &verdict, why);
		verdict_free(&verdict);
	}
	for (size_t i = 0; i < shop.products.count; i++)
		fputs(shop.products.items[i].messages ?: "", stderr);
	options = guest_options(&shop);
	options.input = "-";
	if (!error && vm_run(&options, command, &result))
		error = explain(why, -EIO, "cannot run a guest");
	if (!error && vm_report(&result) && !result.status)
		result.status = 1;
	free(result.log);
	close_workshop(&shop);
	return error ?: result.status;
}
