# shellcheck shell=bash
# The differential test of batching. docs/testing.md describes it.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PROGRAMS=$BUILD/contract
SEEDS_PER_BOOT=100
export PERF_CONFIG=/dev/null PERF_BUILDID_DIR=$WORK/debug PERF_PAGER=cat

mkdir -p "$PROGRAMS"
check "the programs build" flock "$PROGRAMS" make -C "$TOP/tests/contract" || finish

# boot_guest NAME COMMANDS: with the programs in a fresh $WORK/share.
# Reading the kernel's symbols and the CPUs' descriptions would take most of perf's time.
# Without ERMS the kernel clears and copies pages in words, which the emulator does faster.
# max_time is the longest TPAUSE, in cycles.
boot_guest() {
	rm -rf "$WORK/share"
	cp -r "$PROGRAMS/share" "$WORK"
	MODEL=waitpkg=on APPEND=clearcpuid=erms,fsrm SHARE=$WORK/share \
		check "$1: the guest ends clean" guest "
		for file in kallsyms cpuinfo; do mount --bind /dev/null /proc/\$file; done
		for directory in /sys/devices/system/cpu/cpu?/cache; do mount -t tmpfs empty \$directory; done
		echo 100000000 >/sys/devices/system/cpu/umwait_control/max_time
		$2"
}

# run_boot FIRST LAST: run these seeds in one guest, and check them on the host.
run_boot() {
	CPUS=2 TIMEOUT=1800 boot_guest "seeds $1 to $2" "./run_seeds $1 $2"
	env -C "$WORK/share" "$PROGRAMS/check_seeds" "$1" "$2" "$BUILD/perf script --symfs $WORK" |
		relay "seeds $1 to $2"
	[ -z "${KEEP:-}" ] || rsync -a --mkpath "$WORK/share/" "$KEEP/"
}

# run_seeds FIRST-LAST
run_seeds() {
	local first last

	[[ $1 =~ ^([1-9][0-9]*)-([1-9][0-9]*)$ ]] && ((BASH_REMATCH[1] <= BASH_REMATCH[2])) ||
		die "SEEDS is '$1', not a range such as 1-30"
	last=${BASH_REMATCH[2]}
	for ((first = BASH_REMATCH[1]; first <= last; first += SEEDS_PER_BOOT)); do
		run_boot "$first" $((first + SEEDS_PER_BOOT > last ? last : first + SEEDS_PER_BOOT - 1))
	done
}
