// SPDX-License-Identifier: GPL-2.0
/* Marks the start of a student's static variables, for module.c. */
unsigned char data_start[1] = { 1 }, bss_start[1];
