#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What `lab start`, `lab export` and `grade --gradescope` hand over, and what they keep back.

load helpers
load lab.bash

setup() {
	enter_scratch
	mkdir -p own/{solution,hidden,given,traces}
	solution '// SOLUTION BEGIN' 'int answer;' '// SOLUTION END'
	echo 'alloc a 1' | tee own/traces/{open,closed,late}.al >own/given/a.h
	echo 'Read this.' >own/handout.md
	cat >own/lab.json <<-'END'
		{ "version": 1, "title": "Ours", "files": ["a.c"], "given": ["given/a.h"], "tests": [
		  { "name": "open", "points": 0.1, "input": "traces/open.al" },
		  { "name": "unseen", "points": 2, "input": "traces/closed.al", "hidden": true }] }
	END
	echo '{ "tests": [{ "name": "late", "points": 3, "input": "traces/late.al" }] }' >own/hidden/tests.json
}

solution() { printf '%s\n' "$@" >own/solution/a.c; }

files_in() { (cd "$1" && find . ! -type d | cut -c 3- | LC_ALL=C sort); }

# A copy of the project, as an instructor's checkout.
copy_project() {
	mkdir -p 'a [copy]/build'
	cp -r "$ROOT"/{Makefile,Kbuild,LICENSE,README.md,docs,kmod,userspace} 'a [copy]'
	cp "$ROOT/build/alloclab" 'a [copy]/build'
	ln -s 'a [copy]' project
}

# litter FOLDER...: leaves in each what an instructor might.
litter() {
	for folder; do
		mkdir -p "$folder"/{grades,solution.old}
		echo "SECRET $$" | tee "$folder"/{course.key,autograder.zip,answers.md,a.c.bak} \
			"$folder"/{grades/grades.csv,solution.old/a.c} >key
		ln -s "$PWD/key" "$folder/notes.md"
		ln -s "$PWD/own/solution" "$folder/more"
	done
}

# refused CAUSE: neither a student's folder nor an edition is made.
refused() {
	prints 2 "*$1*" alloclab lab start ./own work
	run -2 alloclab lab export edition ./own
	[[ $output == *"$1"* && ! -e work && ! -e edition ]]
}

@test "exports hold what the project and the lab declare, and nothing that lies beside it" {
	copy_project
	cp -r own project/userspace/course/labs/exam
	litter own{,/given,/traces,/solution,/hidden} project/{docs{,/labs},kmod} \
		project/userspace{,/examples,/setup,/course/lab,/course/labs{,/buddy}}
	project/build/alloclab lab export edition ./own
	project/build/alloclab lab start ./own work
	project/build/alloclab grade ./own --gradescope autograder.zip
	unzip -q autograder.zip -d zip
	run -1 grep -r "SECRET $$" edition work zip
	run -1 grep -r -e unseen -e 'int answer' edition/userspace/course/labs work
	[ -z "$(find edition zip -name exam -o -name more)" ]
	[ "$(files_in work | xargs)" = '.alloclab-lab a.c a.h handout.md' ]
	[ "$(files_in edition/userspace/course/labs/own | xargs)" = \
		'given/a.h handout.md lab.json skeleton/a.c traces/open.al' ]
	[ "$(files_in zip/lab | xargs)" = \
		"given/a.h handout.md hidden/tests.json lab.json solution/a.c $(echo traces/{closed,late,open}.al)" ]
	[ -z "$(find zip/alloclab -name solution -o -name hidden)" ]
	run -0 alloclab lab list edition/userspace/course/labs/own
	[[ ${lines[-1]} == *open*0.1 ]]
}

@test "an installation holds every file of the project and its labs, and nothing that lies beside them" {
	copy_project
	cp -r own project/userspace/course/labs/exam
	mkdir project/tests
	cp -r "$ROOT"/tests/{*.mk,check-includes,kunit} project/tests
	files_in project | grep -v ^build/ >declared
	litter project/{docs{,/labs},kmod,tests/kunit} project/userspace/course/labs{,/exam{,/solution,/hidden}}
	make -s -C project -o build/alloclab install-program HELPERS= PREFIX="$PWD/prefix"
	files_in prefix/share/alloclab | grep -vx build | diff declared -
}

@test "the manifest and the labs name every file of the project, and an edition exports itself" {
	alloclab lab export edition
	(cd "$ROOT" && { git ls-files docs kmod userspace 2>/dev/null || find docs kmod userspace -type f; }) |
		grep -Ev '/(solution|hidden)/' | LC_ALL=C sort >wanted
	# Whatever this prints needs a place in userspace/packaging/manifest.
	files_in edition | LC_ALL=C comm -13 - wanted | diff - /dev/null
	[ -x edition/userspace/setup/kernel ]
	mkdir edition/build
	cp "$ROOT/build/alloclab" edition/build
	edition/build/alloclab lab export again
	diff -r -x build edition again
}

@test "a lab takes the whole place of the shipped one of its name" {
	mv own percpu
	alloclab lab export edition ./percpu
	[ "$(files_in edition/userspace/course/labs/percpu | xargs)" = \
		'given/a.h handout.md lab.json skeleton/a.c traces/open.al' ]
}

@test "a declared name does not lead to a key, a solution or a hidden file" {
	echo secret | tee course.key >own/hidden/a.h
	ln -sf ../../course.key own/given/a.h
	refused 'a.h is a link to'
	ln -sf ../hidden/a.h own/given/a.h
	refused 'is hidden or a solution'
	cp --remove-destination own/solution/a.c own/given/a.h
	refused 'holds a solution'
	echo shared >a.h
	ln -sf ../../a.h own/given/a.h
	alloclab lab start ./own shared
	cmp a.h shared/a.h
	ln -sf ../course.key own/handout.md
	refused 'handout.md is a link to'
}

@test "a link or a solution among the project's own files stops an export" {
	copy_project
	cp own/solution/a.c project/userspace/course/lab
	prints 2 '*lab/a.c holds a solution*' project/build/alloclab lab export edition
	ln -sf "$PWD/own/hidden/tests.json" project/docs/vm.md
	prints 2 '*vm.md is a link to*' project/build/alloclab lab export edition
}

@test "a file outside the lab's folder is not exported to a place outside the edition" {
	echo 'alloc a 1' >open.al
	sed -i 's|traces/open|../open|' own/lab.json
	prints 2 '*to export ../open.al, move it*' alloclab lab export edition ./own
}

@test "a skeleton that equals its solution is an error" {
	solution 'int answer;'
	refused 'a.c: its skeleton would be the solution'
	solution '// SOLUTION BEGIN' '// SKELETON: /* TODO */' '// SOLUTION END' 'int answer;'
	refused 'would be the solution'
	solution '// SOLUTION BEGIN' 'int  answer;' '// SKELETON: int answer;' '// SOLUTION END'
	refused 'would be the solution'
	# Such a lab still grades.
	mkdir -p class/ann
	alloclab grade ./own class
}

@test "an unmatched or misspelt marker is refused by its line, even after a good pair" {
	good=('// SOLUTION BEGIN' 'int first;' '// SOLUTION END')
	for marker in '// SOLUTION BEGIN' '// SOLUTION END' '// SKELETON: int x;' '// BEGIN SOLUTION' \
		'/* solution begin */' '### Begin Solution' '// SOLUTION_BEGIN' '//SOLUTION  START' \
		'// SOLUTOIN BEGIN' '// SOLUTON BEGIN' '// SOLUTION BEGN' '// BeginSolution' \
		'int x; // start of the solution' '#ifdef SOLUTION' $'// SOLUTION\xc2\xa0BEGIN'; do
		solution "${good[@]}" "$marker" 'int answer;'
		refused 'solution/a.c:4: '
	done
	solution '// SOLUTION BEGIN' 'int answer;' "${good[@]}"
	refused 'solution/a.c:3: '
}

@test "a SKELETON comment of any kind leaves only its text, and other talk of solutions stays" {
	plain=('/* Your solution must begin by checking the size. */' '*solution_end = 0;' '#define RESOLUTION 8')
	solution "${plain[@]}" '/* SOLUTION BEGIN */' 'int answer;' '  /* SKELETON: return NONE; */' \
		'/* SKELETON: */' '/* SKELETON: one(); */ /* two */' '// SKELETON: /* three' \
		'// SKELETON:  */' '/* SKELETON: four(); /* five */' '/* SOLUTION END */'
	alloclab lab start ./own work
	printf '%s\n' "${plain[@]}" '  return NONE;' '' 'one(); /* two */' '/* three' ' */' \
		'four(); /* five */' | diff - work/a.c
}

@test "a given file that is not text arrives whole" {
	cp "$EXAMPLES/traces/ls.mtrace.gz" own/given/a.h
	alloclab lab start ./own work
	cmp own/given/a.h work/a.h
}
