#!/bin/bash
# Filters, cgroups, the pipe format and truncated files, read by a perf built with AddressSanitizer.
# shellcheck source=tests/perf/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/callchain.sh
. "$TOP/scripts/callchain.sh"

build_recursive .

# Each run of "workload regs N" has N branches, and fewer than 10000 more to start.
session readers <<'EOF'
	options='-q -B -N -e branches:upp -c 10000'
	perf record -q -B -N -o mixed.data -e instructions:upp -c 5003 -g \
		sh -c 'LD_PRELOAD=./shstk.so ./recursive 22 8; ./workload regs 200000'
	perf record $options -o file.data ./workload regs 5000000
	perf record $options -o - ./workload regs 5000000 >pipe.data
	perf record $options -o directory.data --threads ./workload regs 5000000

	mkdir -p /sys/fs/cgroup/first /sys/fs/cgroup/parent/second
	echo 'echo $$ >/sys/fs/cgroup/$1/cgroup.procs; exec ./workload regs $2' >in-cgroup
	workloads='sh in-cgroup first 1000000; sh in-cgroup parent/second 2000000'
	record one-cgroup $options -a -G first -- sh -c "$workloads"
	record all-cgroups $options --all-cgroups -- sh -c "$workloads"
EOF

# count_samples CASE OPTION...: the sum of perf report's column of samples.
count_samples() {
	run_asan_perf report -i "$1.data" --stdio -q -n --no-children -g none "${@:2}" | sum_samples
}

# assert_filter PATTERN OPTION...: the report has the samples that match PATTERN, and no other.
assert_filter() {
	local expected_count

	expected_count=$(grep -cE -- "$1" mixed.samples)
	between 1 "$expected_count" $(($(wc -l <mixed.samples) - 1)) &&
		assert_equal "$expected_count" "$(count_samples mixed "${@:2}")"
}

# With -H, each of the two levels lists every sample.
assert_hierarchy_filter() {
	grep -qE -- "$1" mixed.samples &&
		assert_equal $((2 * $(grep -cE -- "$1" mixed.samples))) "$(count_samples mixed -H "${@:2}")"
}

assert_children_filter() {
	local expected_percentage

	expected_percentage=$(view script mixed -F ip,sym |
		awk -v RS= '/ main\n/ { count++ } END { printf "%.2f%%", 100 * count / NR }')
	assert_equal "$expected_percentage" "$(run_asan_perf report -i mixed.data --stdio -q -g none \
		--children --symbols main -s sym | awk '$1 ~ /%$/ { print $1 }')"
}

view script mixed -G -F comm,ip,sym,dso >mixed.samples
for symbol in leaf left regloop_run; do
	check "--symbols $symbol -s dso" assert_filter " $symbol " --symbols $symbol -s dso
done
check "--symbols left -s comm, which collapses entries" assert_filter ' left ' --symbols left -s comm
check "--dsos recursive -s comm" assert_filter '/recursive\)' --dsos recursive -s comm
check "--comms workload -s cpu" assert_filter '^ *workload ' --comms workload -s cpu
check "--symbols left -H -s comm,dso" assert_hierarchy_filter ' left ' --symbols left -s comm,dso
check "--symbols main --children counts the callees" assert_children_filter

check "-G records one cgroup" succeeded one-cgroup
check "and only its samples" between 99 "$(count_samples one-cgroup --symbols regloop_run -s sym)" 101
for row in /first:100 /parent/second:200; do
	check "--all-cgroups attributes ${row#*:} samples to ${row%:*}" between $((${row#*:} - 1)) \
		"$(view report all-cgroups --stdio -q -n --symbols regloop_run -s cgroup |
			grep " ${row%:*} *\$" | sum_samples)" $((${row#*:} + 1))
done

# assert_json INPUT: the document has the guest's header and each sample.
assert_json() {
	run_asan_perf data convert -f --to-json output.json -i "$1" &&
		assert_equal "x86_64 True 500" "$(/usr/bin/python3 -c '
import json
document = json.load(open("output.json"))
print(document["headers"]["arch"], "5000000" in document["headers"]["cmdline"], len(document["samples"]))')"
}

check "JSON from a file" assert_json file.data
check "JSON from a file in pipe format" assert_json pipe.data
check "JSON from a pipe" assert_json - < <(cat pipe.data)
check "perf diff reads the pipe format" grep -E '^ *(99|100)\.[0-9]+% .*regloop_run' \
	<(run_asan_perf diff pipe.data pipe.data)

# assert_truncation_error CASE FILE SIZE...: each reader fails with a message, and not by a signal.
assert_truncation_error() {
	local size command status

	for size in "${@:3}"; do
		rm -rf truncated.data
		cp -r "$1.data" truncated.data
		truncate -s "$size" "truncated.data$2"
		for command in 'report --stdio' script 'data convert -f --to-json output.json'; do
			status=0
			# shellcheck disable=SC2086
			run_asan_perf $command -i truncated.data >/dev/null 2>errors.txt || status=$?
			echo "perf $command at size $size: status $status"
			grep 'is truncated' errors.txt && ((status > 160 || status == 1)) || return
		done
	done
}

read -r data_offset data_size < <(od -An -tu8 -j 40 -N 16 file.data)
check "a file truncated in its attributes, records or features is an error" \
	assert_truncation_error file '' $((data_offset - 8)) 8192 $((data_offset + data_size + 8)) -1
check "so is a partial record in a data directory" assert_truncation_error directory /data.0 -4 -12
check "and in a pipe" assert_truncation_error pipe '' 20 -4 -12
finish
