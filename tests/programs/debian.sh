#!/bin/bash
# Record Debian's xz, sqlite3 and python3 and a threaded C++ program in the guest, and
# read the recordings with a perf built with AddressSanitizer.
# shellcheck source=tests/perf/lib.sh
. "$(dirname "$0")/../perf/lib.sh"

HERE=$TOP/tests/programs
PERIOD=20011
declare -A COMMANDS=(
	[xz]='./xz -1 -T1 -c numbers.txt'
	[sqlite3]='./sqlite3 -init squares.sql :memory: .quit'
	[python3]='./python3 -BS primes.py'
	[threads]=./threads
)
# Where each program spends most instructions. The hot functions of liblzma have no symbols.
declare -A HOT_DSOS=([xz]=liblzma [sqlite3]=libsqlite3 [python3]=python3 [threads]=threads)
declare -A HOT_SYMBOLS=(
	[sqlite3]=sqlite3VdbeExec
	[python3]=_PyEval_EvalFrameDefault
	[threads]='void sharing::accumulate<&sharing::Totals::first>(sharing::Generator&, sharing::Totals*)'
)

prepare_programs() {
	local library

	library=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))') &&
		mkdir -p "python/lib/${library##*/}" && cp -a "$library/encodings" "python/lib/${library##*/}" &&
		cp /usr/bin/{xz,sqlite3,python3} "$HERE/primes.py" "$GUEST/squares.sql" . &&
		seq 10000 >numbers.txt &&
		g++ -std=gnu++23 -O2 -g -Wall -Wextra -Werror -no-pie -o threads "$HERE/threads.cc"
}

print_guest_script() {
	local name

	echo 'export PYTHONHOME=python'
	for name in "${!COMMANDS[@]}"; do
		echo "perf record -q -B -N -o $name.data -e instructions:upp -c $PERIOD -g \
			${COMMANDS[$name]} >$name.stdout 2>$name.stderr"
		echo "perf c2c record -u -l 3 -- -q -B -N -o $name-mem.data -c 2003 \
			${COMMANDS[$name]} >$name-mem.stdout 2>>$name.stderr"
	done
}

compare_output() {
	cat "$1.stderr"
	# shellcheck disable=SC2086
	PYTHONHOME=python HOME=$WORK ${COMMANDS[$1]} >"$1.expected" && [ -s "$1.expected" ] &&
		cmp "$1.expected" "$1.stdout" && cmp "$1.expected" "$1-mem.stdout"
}

# assert_report_total CASE COMMAND...: the report has as many samples as perf script.
assert_report_total() {
	run_asan_perf script -i "$1.data" -G -F ip,sym,dso >"$1.samples" &&
		between 100 "$(wc -l <"$1.samples")" 100000 &&
		run_asan_perf "${@:2}" -i "$1.data" --stdio -q -n >"$1.report" &&
		assert_equal "$(wc -l <"$1.samples")" "$(sum_samples <"$1.report")"
}

assert_hot_dso() {
	run_asan_perf report -i "$1.data" --stdio -q --no-children -g none -s dso >"$1.dsos" &&
		head -n 3 "$1.dsos" && head -n 1 "$1.dsos" | grep -F "${HOT_DSOS[$1]}"
}

# assert_annotation_total NAME OPTION...: the instructions of the hot function have all of its samples.
assert_annotation_total() {
	local expected_count

	expected_count=$(grep -cF " ${HOT_SYMBOLS[$1]} (" "$1.samples")
	between 50 "$expected_count" 100000 &&
		run_asan_perf annotate -i "$1.data" --stdio -n "${@:2}" -s "${HOT_SYMBOLS[$1]}" >"$1.listing" &&
		grep -qw call'q\?' "$1.listing" &&
		assert_equal "$expected_count" "$(awk '$2 == ":" { sum += $1 } END { print sum }' "$1.listing")"
}

assert_c2c_total() {
	run_asan_perf c2c report -i "$1.data" --stdio >"$1.c2c" &&
		assert_equal "$(wc -l <"$1.samples")" "$(awk '/Total records/ { print $NF; exit }' "$1.c2c")"
}

# assert_output_matches PATTERN ARGUMENT...
assert_output_matches() {
	run_asan_perf "${@:2}" >output.txt && head -n 40 output.txt && grep -qE -- "$1" output.txt
}

check "the programs are installed and build" prepare_programs || finish
CPUS=2 session programs < <(print_guest_script)

for name in xz sqlite3 python3 threads; do
	check "$name: its output equals the host's" compare_output $name
	check "$name: report counts each sample" assert_report_total $name report --no-children -g none
	check "$name: most are in ${HOT_DSOS[$name]}" assert_hot_dso $name
	check "$name: annotate lists each sampled function" \
		assert_output_matches 'Source code & Disassembly' annotate -i $name.data --stdio
	if [ -n "${HOT_SYMBOLS[$name]:-}" ]; then
		check "$name: annotate counts each sample, with Capstone" assert_annotation_total $name
		check "$name: and with objdump" assert_annotation_total $name --objdump objdump
	fi
	check "$name: mem report counts each sample" assert_report_total $name-mem mem report
	check "$name: c2c report counts each sample" assert_c2c_total $name-mem
done

address=$(nm -C threads | sed -n 's/^0*\(.*\) B sharing::totals$/\1/p')
check "threads: c2c report ranks the falsely shared line first" grep -E "^ +0 +0x$address " threads-mem.c2c
check "threads: report -s type counts each sample" assert_report_total threads-mem report -s type
check "threads: annotate --data-type has no memory error" \
	run_asan_perf annotate -i threads-mem.data --stdio --data-type
check "build/perf demangles C++" grep -F "${HOT_SYMBOLS[threads]}" <(view script threads -G -F ip,sym)
finish
