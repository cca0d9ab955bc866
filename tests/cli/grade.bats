#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab grade. Most tests use a lab of two short tests, since each submission costs a compile.

load helpers

setup() {
	enter_scratch
	mkdir -p lab/solution lab/hidden class tmp
	export TMPDIR=$PWD/tmp
	cp "$LABS/buddy/solution/buddy.c" lab/solution/
	cat >lab/lab.json <<-'END'
		{ "version": 1, "title": "Small", "files": ["buddy.c"],
		  "defaults": { "heap": "128", "model": "buddy", "placement": true },
		  "tests": [{ "name": "split", "points": 6, "script": ["alloc a 16", "alloc b 32"] }] }
	END
	echo '{ "tests": [{ "name": "reuse", "points": 4,
		"script": ["alloc a 128", "free a", "alloc b 128"] }] }' >lab/hidden/tests.json
}

# An honest answer, which shares the solution's rules and nothing else.
own_work() {
	cat <<-'END'
		#include "alloclab_plugin.h"
		/* A word for each 16 bytes: the size of the block that starts there, plus 1 if it is live. */
		static u64 total;
		static u64 tag(u64 at) { return META + at / 2; }
		u64 my_metadata(u64 heap_size) { return heap_size / 2; }
		void my_init(u64 heap_size, u64 option) { total = heap_size; store(tag(0), total); }
		u64 my_alloc(u64 size)
		{
			u64 best = NONE, best_size = NONE, word;
			for (u64 at = 0; at < total; at += word & ~1ULL) {
				word = load(tag(at));
				if (!(word & 1) && word >= size && word < best_size)
					best = at, best_size = word;
			}
			if (best == NONE)
				return NONE;
			while (best_size > 16 && best_size / 2 >= size) {
				best_size /= 2;
				store(tag(best + best_size), best_size);
			}
			store(tag(best), best_size + 1);
			return best;
		}
		void my_free(u64 offset)
		{
			u64 size = load(tag(offset)) - 1;
			while (size < total && load(tag(offset ^ size)) == size) {
				offset &= ~size;
				size *= 2;
			}
			store(tag(offset), size);
		}
		u64 my_realloc(u64 offset, u64 size) { return NONE; }
	END
}

# hand_in PATH: standard input becomes class/PATH.
hand_in() { mkdir -p "class/$(dirname "$1")" && cat >"class/$1"; }

# Each student's id, score and flags.
marks() { tail -n +2 grades/grades.csv | cut -d , -f 1,2,4; }

@test "folders, zips and loose files are graded as students really make them" {
	own_work | sed 's/$/\r/' | hand_in 'ann/lab 3/Buddy.C'
	own_work | hand_in 'Zoë/work/buddy (1).c'
	echo junk | hand_in 'Zoë/__MACOSX/work/buddy.c'
	(cd class/Zoë && tar -czf inner.tar.gz work && zip -qr ../Zoë.zip inner.tar.gz __MACOSX) && rm -r class/Zoë
	own_work | sed 's/store(tag(offset), size)//' | hand_in cy_buddy.c
	mkdir class/dee
	echo notes | hand_in README.txt
	prints 0 '*passed over README.txt*' alloclab grade ./lab class
	[ "$(marks)" = $'Zoë,10.0,\nann,10.0,\ncy,6.0,\ndee,0.0,missing' ]
	[ "$(head -n 1 grades/grades.csv)" = id,score,max_score,flags,notes,test:split,test:reuse ]

	mv grades/grades.csv from-folder.csv
	zip -qr export.zip class
	run -0 alloclab grade ./lab export.zip
	cmp from-folder.csv grades/grades.csv
	[[ $output == *'4 unchanged'* ]]
	[ -z "$(ls tmp)" ]
}

@test "a bad archive, a link or an outsized file costs only its own student, and is flagged" {
	own_work | hand_in good/buddy.c
	echo junk | hand_in good/old/buddy.c
	echo 'not a zip' | hand_in broken.zip
	: >class/empty.zip
	mkdir class/link class/pipe
	ln -s "$PWD/lab/solution/buddy.c" class/link/buddy.c
	mkfifo class/pipe/buddy.c
	head -c 300000 /dev/zero | hand_in huge/buddy.c
	tar -cf class/climber.tar -P --transform 's|.*|../../buddy.c|' class/good/buddy.c
	run -0 alloclab grade ./lab class
	marks >got
	diff got - <<-'END'
		broken,0.0,unreadable missing
		climber,0.0,missing
		empty,0.0,unreadable missing
		good,10.0,ambiguous
		huge,0.0,unreadable missing
		link,0.0,unreadable missing
		pipe,0.0,unreadable missing
	END
	grep -qF '"graded good/buddy.c, not good/old/buddy.c, which differs"' grades/grades.csv
}

@test "a disguised copy of the solution is flagged, and its student is not told" {
	sed -E '/SKELETON|SOLUTION|^ \*|^\/\*/d; s/order/k/g; s/block/b/g; s/link/prev/g; s/^\t+//' \
		lab/solution/buddy.c | hand_in copier/buddy.c
	alloclab lab start ./lab class/idle >/dev/null
	# The lab's own solution is another, so it is the shipped one that must be noticed.
	own_work >lab/solution/buddy.c
	run -0 alloclab grade ./lab class
	[ "$(marks)" = $'copier,10.0,copy\nidle,0.0,' ]
	[ "$(jq -r .output grades/students/copier/results.json)" = 'Graded copier/buddy.c as buddy.c.' ]
}

@test "names and output stay text in the CSV and in results.json" {
	echo '#error <script>alert(1)</script>' | hand_in '=1+1,"x"/buddy.c'
	mkdir class/$'bad\xff\e[2J'
	run -0 alloclab grade ./lab class
	[[ $output != *$'\e'* ]]
	grep -qF "\"'=1+1,\"\"x\"\"\",0.0," grades/grades.csv
	iconv -f utf-8 -t utf-8 grades/grades.csv >/dev/null
	jq -e '[.output_format, .test_output_format, .test_name_format] == ["text", "text", "text"] and
		(.tests[0].output | contains("<script>"))' grades/students/=*/results.json
}

@test "a second run grades only what changed: a file, the lab or the key" {
	mkdir class/ann class/bob
	run -0 alloclab grade ./lab class
	own_work | hand_in bob/buddy.c
	run -0 alloclab grade ./lab class
	[[ $output == *'1 unchanged'* && $(marks) == *bob,10.0,* ]]
	rm class/bob/buddy.c
	alloclab grade ./lab class
	sed -i 's/"points": 6/"points": 7/' lab/lab.json
	run -0 alloclab grade ./lab class
	[[ $output != *unchanged* ]]
	echo 'a course secret' >key
	run -0 alloclab grade ./lab class --key key
	[[ $output != *unchanged* ]]
}

# mock_cc COMMAND: a compiler that runs COMMAND first. Its own output is all that can leave its sandbox.
mock_cc() {
	mkdir -p bin
	printf '#!/bin/sh\n%s\nexec %s "$@"\n' "$1" "$(command -pv cc)" >bin/cc
	chmod 755 bin/cc
	# The compiler may run as nobody.
	chmod a+x "$BATS_RUN_TMPDIR"
}

@test "a run that hits the wall-clock limit is tried again, and then flagged" {
	# The limit is an alarm, so this compiler raises it at once.
	mock_cc 'kill -ALRM $$'
	own_work | hand_in slow/buddy.c
	PATH=$PWD/bin:$PATH run -0 alloclab grade ./lab class
	[ "${lines[0]}" = 'slow: 0 of 10, out of time; will be tried again' ]
	[ "$(marks)" = slow,0.0,timeout ]
	run -0 alloclab grade ./lab class
	[ "$(marks)" = slow,10.0, ]
}

@test "an interrupted batch leaves no half-written file, and resumes" {
	local grader status=0
	mock_cc 'exec sleep 20'
	mkdir class/ann
	own_work | hand_in bob/buddy.c
	mkfifo progress
	PATH=$PWD/bin:$PATH alloclab grade ./lab class --jobs 1 >progress 3>&- &
	grader=$!
	{
		read -r _
		kill $grader
		wait $grader || status=$?
	} <progress
	[ $status = 143 ]
	[ "$(find grades tmp -type f)" = grades/students/ann/results.json ]
	run -0 alloclab grade ./lab class
	[[ $output == *'1 unchanged'* && $(marks) == *bob,10.0,* ]]
}

@test "a machine with no compiler gives no marks, rather than zeros" {
	own_work | hand_in ann/buddy.c
	mkdir class/bob
	run -2 env PATH=/nowhere "$ROOT/build/alloclab" grade ./lab class
	[ "$(marks)" = $'ann,,ungraded\nbob,0.0,missing' ]
}

@test "a compiler that fails on any file gives no marks, but an error in one file gives 0" {
	mock_cc 'echo broken install; exit 1'
	echo 'not C' | hand_in ann/buddy.c
	PATH=$PWD/bin:$PATH run -2 alloclab grade ./lab class
	[[ $output == *'even an empty file: broken install'* && -z $(find grades -type f) ]]
	run -0 alloclab grade ./lab class
	[ "$(marks)" = ann,0.0, ]
}

@test "a compiler that needs a HOME, as ccache does, has one" {
	mock_cc 'printenv HOME >/dev/null || exit'
	own_work | hand_in ann/buddy.c
	PATH=$PWD/bin:$PATH run -0 alloclab grade ./lab class
	[ "$(marks)" = ann,10.0, ]
}

@test "a second section joins the first in the sheet, and marks that are out of date are flagged" {
	own_work | hand_in bob/buddy.c
	mkdir -p evening/{ann,cy}
	alloclab grade ./lab class
	run -0 alloclab grade ./lab evening
	[ "${lines[-1]}" = 'grades/grades.csv: 3 students, 2 flagged, 1 from earlier runs' ]
	[ "$(marks)" = $'ann,0.0,missing\nbob,10.0,\ncy,0.0,missing' ]

	sed -i 's/"points": 6/"points": 7/' lab/lab.json
	alloclab grade ./lab evening
	grep -q '^bob,10.0,10.0,stale,' grades/grades.csv
	rm -r grades/students/cy
	alloclab grade ./lab class
	[ "$(marks)" = $'ann,0.0,missing\nbob,11.0,' ]
}

@test "marks of the first release stay in the sheet when others are graded" {
	mkdir class/zed
	cp -r "$ROOT/tests/cli/grade/unnamed-marks" grades
	alloclab grade ./lab class
	[ "$(marks | grep -c 'stale$')" = 2 ]
	diff <(cut -d , -f 1-3 "$ROOT/tests/cli/grade/unnamed-marks/grades.csv") \
		<(grep -v ^zed grades/grades.csv | cut -d , -f 1-3)
}

@test "what is not a class is refused with the reason" {
	prints 2 '*holds no submissions*' alloclab grade ./lab class
	prints 2 '*add --one*' alloclab grade ./lab lab/solution
	prints 2 '*cannot be read as an archive*' alloclab grade ./lab lab/lab.json
	[ ! -e grades ]
}

@test "the leaderboard ranks those who pass, and equals share a place" {
	cat >lab/lab.json <<-'END'
		{ "version": 1, "title": "Race", "files": ["buddy.c"], "leaderboard": true,
		  "tests": [{ "name": "pack", "points": 6, "heap": "128", "script": ["alloc a 64", "alloc b 64"],
			      "utilisation": { "full": 0.1, "none": 0 }, "cost": { "full": 500, "none": 900 } }] }
	END
	rm -r lab/hidden
	hand_in ann/buddy.c <lab/solution/buddy.c
	own_work | hand_in bob/buddy.c
	own_work | hand_in cy/buddy.c
	mkdir class/dee
	run -0 alloclab grade ./lab class
	[ "$(cut -d , -f 1,2 grades/leaderboard.csv | xargs)" = 'rank,id 1,bob 1,cy 3,ann' ]

	mkdir late && mv class/bob late
	alloclab grade ./lab late
	[ "$(cut -d , -f 1,2 grades/leaderboard.csv | xargs)" = 'rank,id 1,bob 1,cy 3,ann' ]
	echo 'a course secret' >key
	alloclab grade ./lab late --key key
	[ "$(cut -d , -f 1,2 grades/leaderboard.csv | xargs)" = 'rank,id 1,bob' ]
}

# other_lab FOLDER SED-SCRIPT: a changed copy of the lab.
other_lab() { mkdir -p "$(dirname "$1")" && cp -r lab "$1" && sed -i "$2" "$1/lab.json"; }

@test "a second lab's marks go beside the first's, and neither is taken for a student" {
	mkdir class/ann && cd class
	alloclab grade buddy .
	cp -r grades ../first
	run -0 alloclab grade slab .
	[ "${lines[-1]}" = 'grades-slab/grades.csv: 1 student, 1 flagged' ]
	grep -q 'no slab.c' grades-slab/grades.csv
	prints 2 "*grades holds another lab's marks*" alloclab grade slab . -o grades
	diff -r ../first grades
	run -0 alloclab grade slab .
	[[ ${lines[-1]} == 'grades-slab/grades.csv: 1 student, '*'1 unchanged'* ]]
	run -0 alloclab grade buddy .
	[[ ${lines[-1]} == 'grades/grades.csv: 1 student, '*'1 unchanged'* ]]
}

@test "a lab keeps its marks' folder when it is edited, but a copy or a namesake gets none" {
	mkdir class/ann
	other_lab copy ''
	other_lab week2/lab 's/Small/Later/; s/split/merge/'
	for one in '' --one; do
		alloclab grade ./lab class -o "out$one" $one
		run -2 alloclab grade ./copy class -o "out$one" $one
		run -2 alloclab grade week2/lab class -o "out$one" $one
	done
	for edit in s/split/halve/ s/Small/Little/; do
		sed -i $edit lab/lab.json
		alloclab grade ./lab class -o out
	done
	grep -q test:halve out/grades.csv
}

@test "marks that do not name their lab are known by its files and tests, and so is a lone sheet" {
	mkdir class/ann
	other_lab other 's/split/merge/'
	for gone in nothing students; do
		cp -r "$ROOT/tests/cli/grade/unnamed-marks" $gone
		rm -rf "$gone/${gone:?}"
		run -2 alloclab grade ./other class -o $gone
		run -2 alloclab grade slab class -o $gone
		alloclab grade ./lab class -o $gone
	done
	echo 'name,essay' >grades.csv
	run -2 alloclab grade ./lab class -o .
	[ "$(<grades.csv)" = name,essay ]
}

@test "two labs that are graded at once do not share a folder" {
	mkdir class/ann grades
	alloclab grade buddy class -o first
	exec 5<grades
	flock 5
	alloclab grade slab class 2>notice 3>&- 5<&- &
	eventually grep -q 'waiting for another' notice
	cp -r first/* grades
	exec 5<&-
	wait $!
	diff -r first grades
	[ -s grades-slab/grades.csv ]
}

@test "a read-only sheet is refused before anyone is graded" {
	mkdir class/ann
	alloclab grade ./lab class
	chmod a-w grades/grades.csv
	mkdir class/bob
	run -2 alloclab grade ./lab class
	[[ $output == *read-only && ! -e grades/students/bob ]]
}

@test "marks rest on what the lab declares, wherever it lies, and on nothing else in its folder" {
	mkdir class/ann && cd lab
	echo 'alloc a 16' >../outside.al
	echo '{ "tests": [{ "name": "far", "points": 1, "input": "../outside.al" }] }' >hidden/tests.json
	alloclab grade . ../class
	prints 0 '*1 unchanged*' alloclab grade . ../class
	echo 'free a' >>../outside.al
	run -0 alloclab grade . ../class
	[[ $output != *unchanged* ]]
}

@test "the exported autograder writes results.json as Gradescope specifies" {
	echo 'a course secret' >key
	alloclab grade ./lab --gradescope autograder.zip --key key
	mkdir results submission
	unzip -q autograder.zip -d source
	cmp key source/course.key
	make -n -C source/alloclab host | grep -c confine.o
	[ -x source/setup.sh ]
	# In place of the build, which takes too long here.
	ln -s "$ROOT/build" source/alloclab/build
	own_work | sed 's/store(tag(offset), size)//' >submission/buddy.c
	AUTOGRADER=$PWD source/run_autograder
	[ -s source/alloclab/userspace/course/labs/buddy/solution/buddy.c ] # for the copy flag
	[ "$(stat -c %a autograder.zip)" = 600 ]
	jq -e '.score == 6 and (.tests | map([.name, .score, .max_score, .status, .visibility])) ==
		[["split", 6, 6, "passed", "visible"], ["reuse", 0, 4, "failed", "after_published"]]' \
		results/results.json
}

@test "a full disk gives no marks, rather than a failed compile" {
	mock_full_disk
	own_work | hand_in ann/buddy.c
	LD_PRELOAD=$PWD/full-disk.so prints 2 '*make room, or set TMPDIR*' alloclab grade ./lab class
	[ -z "$(find grades -type f)" ]
}
