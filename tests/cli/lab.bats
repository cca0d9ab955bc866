#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The lab command, and the labs that need no guest.

load helpers
load lab.bash

# A lab of one quick test, in ./own.
own_lab() {
	mkdir -p own/solution own/hidden
	cp "$LABS/buddy/solution/buddy.c" own/solution
	echo '{ "version": 1, "title": "Ours", "files": ["buddy.c"], "tests": [{ "name": "mixed",
		"points": 7, "input": "gen:random:count=200,live=20", "cost": { "full": 1, "none": 99 } }] }' \
		>own/lab.json
	echo '{ "tests": [{ "name": "secret-test", "points": 3, "script": ["alloc a 1"] }] }' \
		>own/hidden/tests.json
}

@test "each host lab's solution gets full marks, under a key too" {
	echo 'a secret' >key
	for lab in fits buddy slab collector contest; do
		rm -rf work
		solved $lab
		check --hidden --key key
		holds '.score == 100 and .points == 100'
	done
	holds '.leaderboard | .rating > 60 and .utilisation > 80 and .cost < 20'
}

@test "each host lab's skeleton compiles cleanly, and gets nothing" {
	for lab in fits buddy slab collector contest; do
		rm -rf work
		alloclab lab start $lab work
		check --hidden
		holds '.score == 0 and .leaderboard == {}'
		run ! grep -E 'compile-error|warning' report
		run ! grep -r -E 'SOLUTION|SKELETON' work
	done
}

@test "start never overwrites work, and check finds the lab by itself" {
	alloclab lab start buddy
	echo '/* mine */' >>buddy/buddy.c
	rm buddy/handout.md
	run -0 alloclab lab start buddy
	[[ $output == *'kept  buddy/buddy.c'* && -s buddy/handout.md ]]
	grep -q mine buddy/buddy.c
	run -2 alloclab lab start slab buddy
	[[ $output == *'holds work on the lab in'* && ! -e buddy/slab.c ]]
	cd buddy
	run -1 alloclab lab check --only whole
	[[ ${lines[-1]} == 'score 0/4' ]]
}

@test "a failure gives the request, a picture, a cause, and a short script that replays it" {
	mkdir 'a folder' && cd 'a folder'
	solved buddy
	plant buddy.c 's/at < kept/at + 8 < kept/'
	cd work
	run -1 alloclab lab check --only realloc-moves
	[[ $output == *'went wrong: realloc'*'live payloads'*'|'*'#'*'Likely cause'* ]]
	(($(wc -l <failures/realloc-moves.al) <= 5))
	replay=$(sed -n 's/^ *Replay: *//p' <<<"$output")
	prints 1 '*lost-tail*' sh -c "$replay"
}

@test "a file saved on Windows gets the same marks, and UTF-16 is named" {
	own_lab
	solved buddy
	check --lab ./own
	mv report plain
	sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' work/buddy.c
	check --lab ./own
	cmp plain report
	iconv -f UTF-8 -t UTF-16 "$LABS/buddy/solution/buddy.c" >work/buddy.c
	check --lab ./own
	diagnosed mixed unreadable 'save it as UTF-8'
	rm work/buddy.c
	check --lab ./own
	diagnosed mixed unreadable 'buddy.c: No such file'
}

@test "a lab is data alone, and the key changes its inputs" {
	own_lab
	alloclab lab start ./own work
	cp own/solution/buddy.c work
	check
	holds '.points == 7 and .score > 5 and .score < 7'
	mv report unkeyed
	echo 'a secret' >key
	printf '\xef\xbb\xbfa secret\r\n\r\n' >resaved
	check --key key
	run ! cmp -s unkeyed report
	mv report keyed
	check --key resaved
	cmp keyed report
	check --hidden
	holds '.points == 10'
}

@test "a static variable may have the name of one of the runner's functions" {
	solved contest
	plant contest.c 's/^u64 my_alloc/static volatile u64 receive;\n&/; /u64 my_alloc/,/^}/s/^\treturn/\treceive++;\n&/'
	check --only kernel
	holds '.score == .points'
}

@test "a lab and a started folder that name the project's files by earlier paths still open" {
	cp -r "$ROOT/tests/cli/earlier-lab" .
	alloclab lab start ./earlier-lab work
	cmp work/alloclab_plugin.h "$ROOT/userspace/plugin/kit/alloclab_plugin.h"
	cp earlier-lab/solution/bump.c work
	check --hidden
	[[ $(jq -c . report) == "$(jq -c . earlier-lab/report.json)" ]]
	alloclab lab export edition ./earlier-lab
	[[ ! -e edition/userspace/lab ]]
	echo "$ROOT/userspace/lab/labs/buddy" >work/.alloclab-lab
	check --only whole
	holds '.lab == "buddy"'
}

@test "a lab that was added where the shipped ones used to be still opens by its name" {
	local own=userspace/lab/labs/own

	mkdir -p tree/build tree/userspace/lab/labs work
	cp "$ROOT/build/alloclab" tree/build
	ln -s "$ROOT"/userspace/{course,plugin,setup} tree/userspace
	cp -r "$ROOT/tests/cli/earlier-lab" "tree/$own"
	echo hint >"tree/$own/notes.txt"
	sed -i "s|\"given\": \[|&\"$own/notes.txt\", |" "tree/$own/lab.json"
	echo own >work/.alloclab-lab
	cp "tree/$own/solution/bump.c" work
	tree/build/alloclab lab check work --json >report || [[ $? == 1 ]]
	holds '.lab == "own" and .score > 0'
	tree/build/alloclab lab start own work
	cmp work/notes.txt "tree/$own/notes.txt"
}

@test "a slip in a lab's data is refused by name" {
	own_lab
	sed -i 's/"cost"/"cots"/' own/lab.json
	prints 2 "*own/lab.json: test 'mixed'*cots*" alloclab lab list ./own
	echo '{ "version": 1,, }' >own/lab.json
	prints 2 '*own/lab.json:1:*' alloclab lab list ./own
	prints 2 '*one of first-look, fits, buddy*' alloclab lab start budy
	prints 2 '*no lab was started*' alloclab lab check
}

@test "the student edition works, and holds no solution or hidden test" {
	own_lab
	alloclab lab export edition ./own
	[[ -z $(find edition -name solution -o -name hidden) ]]
	run ! grep -r -F -e secret-test -e catches-overflow -e 'buddy = offset ^ size_of' edition
	run -2 alloclab lab export edition
	make -C edition -n host >/dev/null
	mkdir edition/build
	cp "$ROOT/build/alloclab" edition/build
	[[ $(edition/build/alloclab lab list | tail -n 1) == '9  own '* ]]
	edition/build/alloclab lab start buddy theirs
	alloclab lab start buddy ours
	diff -r ours theirs
	cp own/solution/buddy.c theirs
	run -0 edition/build/alloclab lab check theirs --hidden
	[[ ${lines[-1]} == 'score 90/90' ]]
}

@test "marks are the same with clang, and a missing compiler is not the student's fault" {
	solved contest
	check --only kernel
	mv report with-cc
	tools=$(mktemp -d -p /tmp) # where nobody, as which root compiles, can reach
	mkdir "$tools/bin" && chmod -R 755 "$tools"
	ln -s "$(command -v clang)" "$tools/bin/cc"
	PATH=$tools/bin:$PATH check --only kernel
	rm -r "$tools"
	cmp with-cc report
	prints 2 '*cannot run cc*' env PATH=/nowhere "$ROOT/build/alloclab" lab check work
}
