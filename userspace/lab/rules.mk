# SPDX-License-Identifier: GPL-2.0
# kit/ and labs/ hold sources that are compiled with a student's file, when it is checked.

TIDY_SOURCES += userspace/lab/kit/runner.c

ifdef LINUX
LDLIBS += -lseccomp
endif
