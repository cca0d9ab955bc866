#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# freelist beside an independent simulator, and segfit's utilisation on real programs' traces.
# shellcheck disable=SC2154

load ../helpers

@test "freelist agrees with the simulator on offsets, blocks searched and the final list" {
	local answers=$SHARED/answers/freelist.jsonl spec size script
	local view='[[.steps[] | [.offset, .searched]], .free_list]'
	while IFS=$'\t' read -r spec size script; do
		printf '%b\n' "$script" | alloclab run - -a "$spec" --size "$size" --steps --json
	done < <(jq -r '[.allocator, .size, (.script | join("\n"))] | @tsv' "$answers") >ours.json
	# The simulator gives no figures for a free.
	jq -cn --slurpfile theirs "$answers" "[inputs] | to_entries[] | .key as \$case | .value
		| .steps |= [to_entries[] | if \$theirs[\$case].steps[.key] == {} then {} else .value end]
		| $view" ours.json >ours
	jq -c "$view" "$answers" | diff - ours
	[ "$(wc -l <ours)" -ge 60 ]
}

mean_utilisation_is_at_least() {
	local trace
	for trace in "$SHARED"/traces/*.mtrace.gz "$SHARED/traces/slab-files.ftrace.gz"; do
		alloclab run "$trace" -a "$1" --json
	done | jq -se "map(.utilisation) | debug | length == 7 and add / length >= $2"
}

@test "segfit's mean utilisation is at least 92% at align=16 and 94.5% at align=8" {
	mean_utilisation_is_at_least segfit 0.92
	mean_utilisation_is_at_least segfit:align=8 0.945
}
