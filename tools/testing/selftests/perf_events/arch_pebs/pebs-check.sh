#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Try architectural PEBS on each kind of core of this machine, and write a report.

usage() {
	cat <<-END
	usage: pebs-check [--all] [TEST...]

	Prints what the CPU enumerates, runs the tests and some experiments, and
	writes a report to a new file in the current directory. It needs root.

	  --all  also run the tests that step the clock, take a CPU offline and
	         change sysctls for a moment. The privacy tests need this unless
	         kernel.perf_event_paranoid is 2.
	  TEST   run only these: $(echo "$known" | xargs)

	Exit status: 0 passed, 1 failed, 2 bad usage, 4 cannot test this machine.
	END
}

# The terminal gets a summary, and the report everything.
say() {
	tee -a "$report"
}

warnings() {
	dmesg 2>/dev/null | grep -E 'WARNING:|BUG:|unchecked MSR access|NMI received|irq loop stuck'
}

describe_machine() {
	uname -srvm
	sed -nE '/^$/q; s/^(model name|cpu family|model|stepping|microcode)\t*:/\1:/p' /proc/cpuinfo
	grep -ow noarchpebs /proc/cmdline
	(cd /proc/sys/kernel && grep -s . nmi_watchdog perf_event_max_sample_rate tainted)
	dmesg 2>/dev/null | grep -o 'Performance Events.*'
}

# run_test CPU NAME
run_test() {
	output=$(taskset -c "$1" "$dir/$2_test" 2>&1 </dev/null) && verdict=ok || verdict=FAILED
	printf '%s\n' "$output" | grep -vE '^# +(RUN|OK) ' >>"$report"
	printf '%s\n' "$output" | awk -v name="$2" -v verdict="$verdict" '
		/^ok / { if (/# SKIP/) skipped++; else passed++ }
		/^not ok / { failed++ }
		END { printf "%-10s %-6s %3d passed, %d failed, %d skipped\n",
			name, verdict, passed, failed, skipped }' | say
	[ "$verdict" = ok ] || failed=1
}

# show CPU PROGRAM
show() {
	output=$(taskset -c "$1" "$dir/$2" 2>&1)
	status=$?
	printf '%s\n' "$output" | say
	[ $status = 0 ] || [ $status = 4 ] || failed=1
	return $status
}

dir=$(dirname "$(readlink -f "$0")")
known=$(cd "$dir" && printf '%s\n' *_test | sed 's/_test$//')
export ARCH_PEBS_SHARED_MACHINE=1
tests='' tested='' failed=''

for word; do
	case $word in
	-h | --help) usage; exit ;;
	--all) unset ARCH_PEBS_SHARED_MACHINE ;;
	*)
		name=$(echo "$known" | grep -ixFe "${word%_test}") ||
			{ echo "pebs-check: '$word' is no test or option"; usage; exit 2; } >&2
		tests="$tests $name" ;;
	esac
done

report=$(mktemp "$PWD/pebs-report.XXXXXX") ||
	{ echo "pebs-check: run it in a directory where it can write its report" >&2; exit 2; }
[ -e /dev/cpu/0/msr ] || modprobe -q msr 2>/dev/null
old_warnings=$(warnings)

describe_machine | say
cpus=$("$dir/pebs-cpu" -l) || failed=1
for cpu in $cpus; do
	printf '\n== CPU %s\n' "$cpu" | say
	show "$cpu" pebs-cpu || continue
	tested=1

	printf '\n== Tests on CPU %s\n' "$cpu" | say
	for name in ${tests:-$known}; do
		run_test "$cpu" "$name"
	done

	printf '\n== Open questions on CPU %s\n' "$cpu" | say
	show "$cpu" pebs-questions
done

if warnings | grep -qvxFe "$old_warnings"; then
	{ printf '\n== The kernel has warned\n'; dmesg | tail -n 100; } | say
	echo "The report now holds this end of the kernel's log. Read it before you send it."
	failed=1
fi

if [ "$failed" ]; then
	verdict=FAILED status=1
elif [ "$tested" ]; then
	verdict=PASSED status=0
else
	verdict="NOT TESTED: $(sed -n 's/^cannot test: //p' "$report" | head -n 1)" status=4
fi
printf '\n%s\n' "$verdict" | say
# No sooner: in /tmp, even root may not append to the file of another user.
[ -z "$SUDO_UID" ] || chown "$SUDO_UID" "$report"
echo "The report is $report"
exit $status
