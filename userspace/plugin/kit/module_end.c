// SPDX-License-Identifier: GPL-2.0
/* Marks the end of a student's static variables, for module.c. */
unsigned char data_end[1] = { 1 }, bss_end[1];
