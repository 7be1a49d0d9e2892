# shellcheck shell=bash
# The tests here are guest programs on top of the selftests' library.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

HERE=$TOP/tests/cpus
SELFTESTS=$TREE/tools/testing/selftests/perf_events/arch_pebs
export SHARE=$WORK/share PERF=none
mkdir "$SHARE"

# compile NAME [ARGUMENT...]: build NAME.c for the guest, or end the script.
compile() {
	check "$1 builds" gcc -std=gnu23 -O1 -Wall -Werror -D_GNU_SOURCE -o "$SHARE/$1" -I "$SELFTESTS" \
		-I "$TOP/emulator/control" -isystem "$BUILD/obj/default/usr/include" \
		"$HERE/$1.c" "$BUILD"/selftests/{event,machine,sample,workload}.o "${@:2}" || finish
}

# The guest's side: the tolerances of the selftests' library are the model's defaults.
guest() {
	CMD="export ARCH_PEBS_SKID=3 ARCH_PEBS_OVERCOUNT=0; $1" "$TOP/scripts/run.sh"
}

# on_each_core_type COMMAND: a guest command that runs COMMAND on the first CPU of each PMU.
on_each_core_type() {
	# shellcheck disable=SC2016
	printf 'for cpus in $(cat /sys/devices/cpu_*/cpus 2>/dev/null || echo 0); do taskset -c "$cpus" %s; done' "$1"
}
