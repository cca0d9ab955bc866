# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154 # Bats sets status and output
# For the tests of the labs.

# solved LAB: starts it in ./work, and puts the solution there.
solved() {
	alloclab lab start "$1" work >/dev/null
	cp "$LABS/$1"/solution/* work
}

# plant FILE SED-SCRIPT: makes a mistake in ./work, and fails if that changed nothing.
plant() {
	cp "work/$1" before
	sed -i "$2" "work/$1"
	! cmp -s before "work/$1"
}

# check ARGUMENTS...: leaves the report in ./report, which a failing test shows.
check() {
	alloclab lab check work --json "$@" >report || [[ $? == 1 ]]
	jq -r '.tests[] | select(.symptom != "") | "\(.name) \(.score)/\(.points) \(.symptom)\n\(.output)"' report | head -n 60
}

holds() { jq -e "$@" report >/dev/null; }

# diagnosed TEST SYMPTOM [WORDS]: that test failed so, and its output has those words.
diagnosed() {
	# shellcheck disable=SC2016
	holds --arg name "$1" --arg symptom "$2" --arg words "${3-}" '.tests[] | select(.name == $name) |
		.symptom == $symptom and .score < .points and (.output | contains($words))'
}

# first_diagnosed TEST SYMPTOM [WORDS]: and it was the first to fail.
first_diagnosed() {
	diagnosed "$@"
	[[ $(jq -r 'first(.tests[] | select(.symptom != "")).name' report) == "$1" ]]
}
