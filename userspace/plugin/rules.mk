# SPDX-License-Identifier: GPL-2.0
# kit/ holds sources that are compiled with a student's file, when it is checked.

NOT_PROGRAM += userspace/plugin/kit/%
TIDY_SOURCES += userspace/plugin/kit/runner.c
