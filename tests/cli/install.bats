#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What `make install` leaves works by itself, from a folder with spaces in its name.

load helpers

setup_file() {
	export PREFIX="$BATS_FILE_TMPDIR/a prefix"
	make -s -C "$ROOT" install DESTDIR="$BATS_FILE_TMPDIR/staged" PREFIX="$PREFIX"
	[ ! -e "$PREFIX" ]
	mv "$BATS_FILE_TMPDIR/staged$PREFIX" "$PREFIX"
}

setup() {
	PATH=$PREFIX/bin:$PATH
	mkdir "$BATS_TEST_TMPDIR/my work"
	cd "$BATS_TEST_TMPDIR/my work" || return
}

@test "the installed program finds its own files, and replays a trace in a guest" {
	run -0 alloclab record -o 'my trace' -- ls
	run -0 --separate-stderr alloclab run 'my trace' --in kernel --json
	[ "$(jq .allocs <<<"$output")" -eq "$(alloclab run 'my trace' --json | jq .allocs)" ]
	run -1 grep -rlF "$ROOT/" "$PREFIX/share" "$PREFIX/lib/pkgconfig"
}

@test "a client builds with pkg-config alone, and the library exports only its API" {
	export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
	cat >client.c <<-'END'
		#include <alloclab.h>
		#include <alloclab_gc.h>
		int main(void) { void *volatile call = alloclab_close; return !call; }
	END
	pkg-config --cflags --libs alloclab | xargs cc -Wall -Werror client.c -o client
	LD_LIBRARY_PATH=$PREFIX/lib ./client
	run -1 grep -v '^alloclab_' <(nm -Dj --defined-only "$PREFIX/lib/liballoclab.so")
}

@test "the headers leave the names of the kernel's helpers to the client" {
	cat >client.c <<-'END'
		#include <alloclab_gc.h>
		#define ALIGN(n) (((n) + 7) & ~7)
		typedef unsigned long u64;
		struct list_head { struct list_head *next; };
		int min, max, clamp, test_bit, spin_lock, list_add, container_of;
		#if defined(min) || defined(max) || defined(ARRAY_SIZE) || defined(likely)
		#error a helper is defined
		#endif
	END
	cc -Wall -Werror -I"$PREFIX/include/alloclab" -c client.c
}

@test "the manual page and the completion know the commands and their options" {
	grep -qx '.SS doctor' "$PREFIX/share/man/man1/alloclab.1"
	grep -qF -- '\-\-no\-load' "$PREFIX/share/man/man1/alloclab.1"
	# shellcheck source=userspace/packaging/completion.bash
	. "$PREFIX/share/bash-completion/completions/alloclab"
	completes() {
		COMP_WORDS=(alloclab "${@:2}") COMP_CWORD=$(($# - 1))
		_alloclab alloclab "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		[ "${COMPREPLY[*]}" = "$1" ]
	}
	completes doctor doc
	completes --no-load vm --no
	completes buddy run -a bud
}

@test "a bundle gives an empty cache a guest, with no apt and no compiler" {
	alloclab vm --pack 'the bundle'
	mkdir bin
	for tool in apt-get apt-cache make gcc; do ln -s /bin/false "bin/$tool"; done
	export ALLOCLAB_CACHE=$BATS_TEST_TMPDIR/cache PATH=$PWD/bin:$PATH
	alloclab vm --unpack 'the bundle'
	run -0 alloclab vm --cpus 1 --timeout 300 -- cat /sys/kernel/debug/alloclab/buddy/check
	[ "$output" = ok ]
}

@test "uninstall takes away every file" {
	make -s -C "$ROOT" uninstall PREFIX="$PREFIX"
	[ -z "$(find "$PREFIX" ! -type d)" ]
}
