# shellcheck shell=bash disable=SC2034
# The guest runs perf and keeps what it printed and recorded. The host, which is a
# hundred times faster, reads the files and checks the values.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export SHARE=$WORK/share PERF_CONFIG=/dev/null PERF_BUILDID_DIR=$WORK/debug PERF_PAGER=cat
SUITE=$TREE/tools/perf/tests
GUIDE=$TREE/Documentation/admin-guide/perf/intel-arch-pebs.rst
OUR_SUITES=('perf record extended registers' 'perf record precise group read')

mkdir "$SHARE"
cd "$SHARE" || exit
# With --symfs, $WORK stands for the guest's root. The guest has the host's libraries.
ln -s /{lib,lib64,opt,usr} "$WORK"
# GCC 14's start-up code would take 40,000 branches to index the unwind tables.
WORKLOAD_FLAGS=(-std=gnu23 -O2 -g -Wall -static -pthread "-Wl,--wrap=__"{,de}register_frame_info)
gcc "${WORKLOAD_FLAGS[@]}" -I"$SUITE" -I"$TREE/tools/include" -o workload \
	"$TOP/tests/perf/workload.c" "$SUITE/workloads/regloop.c" || exit

build_known_values() {
	gcc "${WORKLOAD_FLAGS[@]}" -o known_values "$TOP"/tests/perf/known_values.[cS] || exit
}

# session NAME <SCRIPT: boot, and run $BEFORE and SCRIPT. There, "run CASE COMMAND..."
# leaves CASE.out and CASE.status, and "record CASE ARGUMENT..." also leaves CASE.data.
# Reading the kernel's symbols would take most of the time, so they are hidden.
session() {
	# shellcheck disable=SC2016
	check "$1: the guest ends clean" guest '
		mount --bind /dev/null /proc/kallsyms
		run() { (shift; "$@") >"$1.out" 2>&1; echo $? >"$1.status"; }
		record() { name=$1; shift; run "$name" perf record -o "$name.data" "$@"; }
		'"${BEFORE:-}
		$(cat)"
}

succeeded() {
	cat "$1.out"
	[ "$(cat "$1.status")" = 0 ]
}

# says CASE TEXT
says() {
	cat "$1.out"
	grep -qF -- "$2" "$1.out"
}

documented() {
	grep -qF -- "$1" "$GUIDE" || ! echo "not in the user guide: $1"
}

verdict() {
	succeeded "$1" && says "$1" ": $2" && documented "${2#not batched: }"
}

refusal() {
	says "$1" "$2" && [ "$(cat "$1.status")" != 0 ] && documented "$2"
}

# cases NAME CHECK <TABLE: one boot for a table of "perf's arguments | message".
cases() {
	local rows i

	mapfile -t rows
	session "$1" < <(for i in "${!rows[@]}"; do echo "run case$i perf ${rows[i]% | *} true"; done)
	for i in "${!rows[@]}"; do
		check "$1: perf ${rows[i]% | *}" "$2" "case$i" "${rows[i]#* | }"
	done
	rm -f case* perf.data*
}

# view COMMAND CASE ARGUMENT...: perf COMMAND on the file, with the workload's symbols.
view() {
	"$BUILD/perf" "$1" -i "$2.data" --symfs "$WORK" "${@:3}"
}

# run_asan_perf COMMAND ARGUMENT...: a memory error ends it with status 99. perf frees
# little before it exits, so leaks are not reported.
run_asan_perf() {
	local symfs=(--symfs "$WORK")

	[[ $1 != @(data|c2c) ]] || symfs=()
	ASAN_OPTIONS=detect_leaks=0:exitcode=99 "$BUILD/perf-asan" "$@" "${symfs[@]}"
}

# sum_samples <REPORT: the total of the column of "perf report -n".
sum_samples() {
	awk '$1 ~ /%$/ { sum += $2 } END { print sum + 0 }'
}

# assert_equal EXPECTED ACTUAL
assert_equal() {
	echo "$2, expected $1"
	[ "$1" = "$2" ]
}

# attribute CASE: the attributes of the first event, as "name: value," pairs.
attribute() {
	"$BUILD/perf" evlist -v -i "$1.data" | sed -n '1s/$/,/p'
}

# has_attribute CASE "NAME: VALUE"...
has_attribute() {
	local pair line

	line=$(attribute "$1")
	echo "$line"
	for pair in "${@:2}"; do
		[[ $line == *" $pair,"* ]] || return
	done
}

# between LOW VALUE HIGH
between() {
	echo "$2, expected $1 to $3"
	[[ $2 =~ ^[0-9]+$ ]] && (($1 <= $2 && $2 <= $3))
}

# registers_right CASE FIELD AWK-OPTION...: see regloop.awk in perf's test suite.
registers_right() {
	succeeded "$1" && view script "$1" -F "$2" | awk -v samples=19 "${@:3}" -f "$SUITE/shell/lib/regloop.awk"
}

# suite_passed CASE: "perf test" ran something, and all of it passed.
suite_passed() {
	cat "$1.out"
	grep -q ': Ok$' "$1.out" && ! grep -E ': (FAILED!|Skip)' "$1.out"
}

# perf_test NAME SUITE...: run those suites in one guest.
# A suite may skip only those parts that skips.txt lists for NAME.
perf_test() {
	local i suites=("${@:2}") line cause

	mkdir -p tests
	cp -r "$SUITE/shell" tests
	session "$1" < <(for i in "${!suites[@]}"; do echo "run $1-$i perf test -vv '${suites[i]}'"; done)
	for i in "${!suites[@]}"; do
		check "$1: ${suites[i]}" suite_passed "$1-$i"
		grep -i '\[skip' "$1-$i.out" | while IFS= read -r line; do
			cause=$(awk -F ' [|] ' -v name="$1" -v line="$line" \
				'$2 == line && index(" " $1 " ", " " name " ") { print $3 }' "$TOP/tests/perf/skips.txt")
			if [ -n "$cause" ]; then
				skip "$1: ${suites[i]}: ${line% \[*}" "$cause"
			else
				result "not ok" "$1: ${suites[i]}: $line"
			fi
		done
	done
}
