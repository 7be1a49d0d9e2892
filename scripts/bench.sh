#!/bin/bash
# Measure the cost of a sample on our kernel, the peer and the stock kernel, and
# write the tables and the chart to build/bench. Builds no kernel.
# docs/benchmark.md lists the variables.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

: "${ROWS:=}" "${PROFILE:=}" "${KERNELS:=ours peer stock}"
OUT=$BUILD/bench
ours=${KERNEL:-ours}
read -ra kernels <<<"${KERNELS//[,$'\r']/ }"
kernels=("${kernels[@],,}")

# rows_for KERNEL: the selected rows that KERNEL takes part in. The stock kernel's
# come first, so that they follow the same rows on both kernels.
rows_for() {
	awk -v kernel="$1" '
		$2 == "stock" && kernel != "peer" { printf "%s ", $1 }
		$2 != "stock" && kernel != "stock" { later = later $1 " " }
		END { printf "%s", later }
	' "$work/selected"
}

# select_rows NAME...: rows or whole tables; none means all.
select_rows() {
	local name

	for name; do
		cut -f 1,2 "$work/list" | tr '\t' '\n' | grep -qxF -e "$name" || [ "$name" = native ] ||
			die "there is no row or table '$name'" \
				"Rows: $(cut -f 1 "$work/list" | xargs)" \
				"Tables: $(cut -f 2 "$work/list" | uniq | xargs) native"
	done
	awk -v names=" $* " 'names == "  " || index(names, " " $1 " ") || index(names, " " $2 " ")' \
		"$work/list" >"$work/selected"
}

# boot KERNEL COMMAND: run COMMAND in a guest that throttles nothing and has no periodic work.
boot() {
	local perf=none

	! grep -q '^perf-' "$work/selected" || perf=${PERF:-$BUILD/perf}
	# With PCIDs or random addresses, a row's cost would depend on what ran before.
	MHZ=${MHZ:-100} APPEND="nopcid norandmaps ${APPEND:-}" KERNEL=${1/#ours/$ours} \
		PERF=$perf SHARE=$work/share TIMEOUT=${TIMEOUT:-1800} CMD="set -e
		echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent # or the rate is read-only
		echo 100000000 >/proc/sys/kernel/perf_event_max_sample_rate
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		echo 86400 >/proc/sys/vm/stat_interval
		$2" "$TOP/scripts/run.sh"
}

# measure KERNEL ROWS: a later line of a result file replaces an earlier one.
measure() {
	boot "$1" "for row in $2; do ./bench \$row; done" >"$work/$1.tsv"
	cat "$work/$1.tsv" >>"$OUT/$1.tsv"
}

# profile KERNEL ROW FUNCTION
profile() {
	local parts=row order=1nr

	[ -z "$3" ] || order=2
	! grep -q '(net)$' "$work/selected" || parts='row bare'
	echo "$1: kernel instructions in row $2, per $(cut -f 4 "$work/selected")"
	boot "$1" "for part in $parts; do HISTOGRAM=\$part ./bench $2; pmuctl histogram $3; done" | awk '
		NF > 2 { weight = (weight ? -1 : 1) / $6; next }
		{ cost[$2] += $1 * weight; cost["(all)"] += $1 * weight }
		END { for (name in cost) if (cost[name] ^ 2 >= 0.01) printf "%10.1f  %s\n", cost[name], name }' |
		sort -k "$order"
}

# The KUnit benchmark, on this machine's own CPU.
native() {
	local image=$BUILD/bzImage

	[ "$ours" = ours ] || image=$ours
	if ! (: <>/dev/kvm) 2>/dev/null; then
		echo "Real time: skipped, because /dev/kvm cannot be opened."
		return
	fi
	# With no root file system the kernel panics after the tests, which ends QEMU.
	if ! timeout 30 qemu-system-x86_64 -accel kvm -cpu host -m 256 -nodefaults -display none \
		-no-reboot -serial "file:$OUT/native.log" -kernel "$image" -append \
		'console=ttyS0 panic=-1 kunit.enable=1 kunit.filter_glob=perf_batch.*speed' \
		</dev/null 2>"$work/qemu.log"; then
		echo "Real time: skipped, because KVM does not run this kernel here."
		sed 's/.*terminating on signal.*/QEMU did not finish in 30 s./' "$work/qemu.log"
		return
	fi
	grep -q 'ns singly' "$OUT/native.log" || die "the KUnit benchmark did not run: see $OUT/native.log"
	echo "| Fields | perf_event_output(), ns | Batched, ns | Ratio |"
	echo "|---|--:|--:|--:|"
	sed -n 's/.*speed: \(.*\): \(.*\) ns singly, \(.*\) ns batched.*/\1\t\2\t\3/p' "$OUT/native.log" |
		awk -F '\t' '{ printf "| %s | %.1f | %.1f | %.2f |\n", $1, $2, $3, $2 / $3 }'
}

for kernel in "${kernels[@]}"; do
	[[ $kernel =~ ^(ours|peer|stock)$ ]] || die "KERNELS names '$kernel', not ours, peer or stock"
done
work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT
mkdir -p "$OUT" "$work/share"
gcc -std=gnu23 -O2 -Wall -Wextra -Wno-missing-field-initializers -static -fno-omit-frame-pointer \
	-o "$work/share/bench" "$TOP"/bench/*.c
"$work/share/bench" --list >"$work/list"

if [ -n "$PROFILE" ]; then
	IFS=$': \r' read -r row function <<<"$PROFILE"
	[[ $function =~ ^[[:alnum:]_.]*$ ]] || die "'$function' is not the name of a function"
	select_rows "${row,,}"
	[ "$(cut -f 1 "$work/selected")" = "${row,,}" ] || die "PROFILE takes one row, not a table"
	for kernel in "${kernels[@]}"; do
		[ -z "$(rows_for "$kernel")" ] || profile "$kernel" "${row,,}" "$function"
	done
	exit
fi

read -ra names <<<"${ROWS//[,$'\r']/ }"
names=("${names[@],,}")
select_rows "${names[@]}"
boots=()
for kernel in "${kernels[@]}"; do
	rows=$(rows_for "$kernel")
	[ -n "$rows" ] || continue
	[ ${#names[@]} != 0 ] || : >"$OUT/$kernel.tsv"
	echo "  measuring on $kernel: $(wc -w <<<"$rows") rows" >&2
	measure "$kernel" "$rows" &
	boots+=($!)
done
for pid in "${boots[@]}"; do
	wait "$pid"
done

touch "$OUT"/{ours,peer,stock}.tsv
{
	awk -v ratios="$work/ratios.tsv" -f "$TOP/bench/table.awk" \
		"$work/list" "$work/selected" "$OUT"/{ours,peer,stock}.tsv
	[[ ${#names[@]} != 0 && " ${names[*]} " != *" native "* ]] || native
} | tee "$OUT/tables.md"
[ ! -s "$work/ratios.tsv" ] || env -C "$work" gnuplot "$TOP/bench/chart.gp" >"$OUT/benchmark.svg"
echo "The tables and the chart are in $OUT." >&2
