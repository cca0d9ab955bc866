#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab record, on the programs of record/subject.c.
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	cc -O0 -fno-builtin -pthread -D_GNU_SOURCE "$BATS_TEST_DIRNAME/record/subject.c" -o "$BATS_FILE_TMPDIR/subject"
	PATH=$BATS_FILE_TMPDIR:$PATH
}

counts() { alloclab run "$1" --json | jq -r '[.allocs, .frees, .reallocs, .skipped, .live_blocks] | join(" ")'; }

@test "all of malloc's family is recorded, with its callers" {
	run -0 alloclab record -o t -- subject family
	[ "$(counts t)" = '8 8 2 2 0' ]
	grep -q '^@ subject:\[0x[0-9a-f]*\] + 0x[0-9a-f]* 0x15$' t
}

@test "streams and the exit status pass through, and nothing else is left" {
	mkdir scratch
	TMPDIR=$PWD/scratch run -7 --separate-stderr alloclab record -o t.gz -- \
		sh -c 'read -r word; echo "$word"; echo err >&2; exit 7' <<<out
	[[ $output == out && $stderr == err && -z $(ls scratch) ]]
	zcat t.gz | grep -q '^= Start'
}

@test "threads that free each other's blocks give one consistent trace" {
	run -0 alloclab record -o t -- subject threads
	read -r allocs frees reallocs skipped live <<<"$(counts t)"
	[[ $reallocs == 80000 && $skipped == 0 && $frees -ge 80000 && $allocs -lt 80010 && $live -lt 10 ]]
	[ "$(grep -c '] - 0x' t)" = "$frees" ]
}

@test "a child's requests go to a trace of its own" {
	run -0 alloclab record -o t -- subject fork
	[ "$(counts t)" = '3 0 0 0 3' ]
	[ "$(counts t.[0-9]*)" = '50 0 0 1 50' ]
}

@test "a trace goes on through exec, with the old blocks freed" {
	run -0 alloclab record -o t -- subject exec
	[ "$(counts t)" = '13 13 2 2 0' ]
}

@test "a program that closes every descriptor and is killed loses nothing" {
	run -137 alloclab record -o t -- subject die
	[ "$(counts t)" = '30000 0 0 0 30000' ]
}

@test "a command that cannot run or be entered leaves the old file alone" {
	echo precious >t
	run -127 alloclab record -o t -- no-such-program
	cc -static -x c - -o static <<<'int main(void) { return 0; }'
	run -2 alloclab record -o t -- ./static
	[[ $output == *'statically linked'* && $(cat t) == precious ]]
	run -2 alloclab record -o no/folder -- touch ran
	[ ! -e ran ]
}
