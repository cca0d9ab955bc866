/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a recorded command runs or is given, which its trace must not replace. */
#ifndef ALLOCLAB_RECORD_INPUTS_H
#define ALLOCLAB_RECORD_INPUTS_H

/* The file that execvp() would run, or else `name`. The caller frees it. */
char *program_path(const char *name);

void protect_program(const char *name);
void protect_command(char *const *command);

#endif
