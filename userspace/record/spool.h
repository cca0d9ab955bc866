/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the preloaded library and `alloclab record` agree on. Each process writes mtrace lines to a
 * file named by its pid, in a folder. Runs of NUL bytes may lie between the lines.
 */
#ifndef ALLOCLAB_RECORD_SPOOL_H
#define ALLOCLAB_RECORD_SPOOL_H

#define SPOOL_VARIABLE "ALLOCLAB_RECORD"
/* Before the program's name, at the start and after each exec. */
#define SPOOL_PROGRAM "= Program "
/* The last line of a process that could not write any more. */
#define SPOOL_STOPPED "= Stopped"

#endif
