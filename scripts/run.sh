#!/bin/bash
# Boot the guest, run $CMD in it and return its output and exit status. Builds
# nothing. docs/building.md lists the variables. Exit status 125: the guest hung,
# crashed or warned.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

: "${CMD:=}" "${CPU:=cwf}" "${CPUS:=1}" "${KERNEL:=ours}" "${SHARE:=}" "${MODEL:=}"
: "${APPEND:=}" "${PERF:=$BUILD/perf}" "${TIMEOUT:=600}" "${MEMORY:=1024}"
: "${ALLOW:=}" "${DMESG:=}" "${MHZ:=2000}"

TROUBLE='WARNING:|BUG:|Oops|Kernel panic|UBSAN:|unchecked MSR access|NMI received for unknown'
TROUBLE+='|rcu.* stall|irq loop stuck|suspected memory leak|Initramfs unpacking failed'

check_settings() {
	KERNEL=$(expand_tilde "$KERNEL") SHARE=$(expand_tilde "$SHARE") PERF=$(expand_tilde "$PERF")
	case ${KERNEL,,} in
	ours) image=$BUILD/bzImage ;;
	stock | peer | full | debug) image=$BUILD/bzImage-${KERNEL,,} ;;
	*) image=$KERNEL ;;
	esac
	[ -f "$image" ] || die "there is no kernel image $image" \
		"KERNEL is ours, stock, peer, full, debug (make run builds these) or a bzImage."
	case ${PERF,,} in
	stock) PERF=$BUILD/perf-stock ;;
	none) PERF=none ;;
	esac
	[ "$PERF" = none ] || [ -f "$PERF" ] || die "there is no perf program $PERF" \
		"PERF is stock (make run builds it), none or a file."
	profile=$TOP/emulator/profiles/${CPU,,}.profile
	[ -f "$profile" ] || die "there is no CPU profile '$CPU'" \
		"CPU is one of: $(basename -s .profile "$TOP"/emulator/profiles/*.profile | xargs)"
	[[ $CPUS =~ ^[1-4]$ ]] || die "CPUS is '$CPUS', not a number from 1 to 4"
	[[ $TIMEOUT =~ ^[0-9]+$ ]] || die "TIMEOUT is '$TIMEOUT', not a number of seconds"
	[[ $MEMORY =~ ^[1-9][0-9]*$ ]] && ((MEMORY >= 128 && MEMORY <= 2048)) ||
		die "MEMORY is '$MEMORY', not a number of MiB from 128 to 2048"
	[[ $MHZ =~ ^[1-9][0-9]{1,3}$ ]] && ((MHZ <= 2000)) || die "MHZ is '$MHZ', not a number from 10 to 2000"
	[[ $APPEND != *[$'\r\n']* ]] || die "APPEND must be one line"
	[ -z "$SHARE" ] || [ -d "$SHARE" ] || die "SHARE is '$SHARE', which is not a folder"
}

make_iso() {
	mkdir -p "$tmp"/{iso,root/share}
	[ -z "$SHARE" ] || rsync -rlp --copy-unsafe-links -- "$(realpath -- "$SHARE")/" "$tmp/root/share"
	[ -z "$CMD" ] || printf '%s\n' "${CMD//$'\r\n'/$'\n'}" >"$tmp/root/command"
	PERF=$PERF "$TOP/scripts/initramfs.sh" "$tmp/root" >"$tmp/iso/initrd"
	cp -- "$image" "$tmp/iso/linux"
	cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 "$tmp/iso"
	# On so slow a clock, every interrupt would make the kernel lower the sample rate.
	((MHZ >= 1000)) || APPEND="sysctl.kernel.perf_cpu_time_max_percent=0 $APPEND"
	# Bochs cannot leave SMM with five-level paging. A panic ends in a triple fault.
	# The check of the timer is a busy loop of 20 ms.
	echo "DEFAULT /linux initrd=/initrd console=ttyS0,115200 loglevel=5 no5lvl no_timer_check" \
		"oops=panic panic=-1 reboot=triple $APPEND" >"$tmp/iso/isolinux.cfg"
	xorriso -as mkisofs -quiet -o "$tmp/boot.iso" -b isolinux.bin -no-emul-boot \
		-boot-load-size 4 -boot-info-table "$tmp/iso" 2>"$tmp/emulator.log" ||
		die "xorriso failed" "$(cat "$tmp/emulator.log")"
}

boot() {
	local devices=(
		"cpu: count=$CPUS, ips=${MHZ}000000, reset_on_triple_fault=0"
		"memory: guest=$MEMORY, host=$MEMORY"
		'ata0-master: type=cdrom, path=boot.iso, status=inserted'
		'ata1-master: type=disk, path=result.tar, mode=flat'
		'boot: cdrom'
		'com1: enabled=1, mode=file, dev=console.log'
		'parport1: enabled=1, file=stdout'
		'parport2: enabled=1, file=stderr'
		'log: -'
	) relays=()

	if [ -z "$CMD" ]; then
		devices+=("com2: enabled=1, mode=term, dev=$(tty)")
		TIMEOUT=0
	fi
	truncate -s $((4096 * 16 * 63 * 512)) "$tmp/result.tar"
	touch "$tmp"/{console.log,stdout,stderr}
	PMU_PROFILE=$profile PMU_SWITCHES=$MODEL env -C "$tmp" timeout --foreground -s KILL "$TIMEOUT" \
		"$BUILD/bochs/bochs" -q -f "$TOP/emulator/bochs/bochsrc" "${devices[@]}" \
		>"$tmp/emulator.log" 2>&1 &
	emulator=$!
	tail -c +1 -f -s 0.1 --pid=$emulator "$tmp/stdout" &
	relays+=($!)
	tail -c +1 -f -s 0.1 --pid=$emulator "$tmp/stderr" >&2 &
	relays+=($!)
	ending=0
	wait $emulator || ending=$?
	emulator=
	wait "${relays[@]}" || true
}

fail() {
	{
		echo "--- kernel console"
		tail -n 150 "$tmp/console.log"
		echo "--- emulator"
		tail -n 12 "$tmp/emulator.log"
		echo "error: $1"
	} >&2
	exit 125
}

collect() {
	local log=$tmp/out/run/dmesg trouble

	# The model's complaints. Before the guest's first word, they are about the settings.
	if grep -a '^pmu: ' "$tmp/emulator.log" >&2 && [ ! -s "$tmp/console.log" ] && [ $ending != 137 ]; then
		exit 2
	fi
	mkdir "$tmp/out"
	tar -x -m --no-same-owner -f "$tmp/result.tar" -C "$tmp/out" 2>>"$tmp/emulator.log" || true
	[ -f "$log" ] || log=$tmp/console.log
	[ -z "$DMESG" ] || cp -- "$log" "$DMESG"
	[ $ending != 137 ] || fail "the guest hung: no end after $TIMEOUT s (TIMEOUT= allows more)"
	[ -s "$tmp/out/run/status" ] || fail "the guest crashed"

	# Only what the guest changed comes back, and nothing is deleted.
	if [ -n "$SHARE" ]; then
		rsync -rlpcm --compare-dest="$tmp/root/share" "$tmp/out/share/" "$tmp/changed"
		rsync -rlIK "$tmp/changed/" "$(realpath -- "$SHARE")"
	fi
	trouble=$(grep -ahE "$TROUBLE" "$tmp/console.log" "$log" | grep -avE -e "${ALLOW:-^$}") || true
	[ -z "$trouble" ] || fail "the kernel warned: ${trouble%%$'\n'*}"
	exit "$(cat "$tmp/out/run/status")"
}

check_settings
[ -n "$CMD" ] || [ -t 0 ] || die "a shell in the guest needs a terminal; give CMD to run a command"
tmp=$(mktemp -d)
emulator=
trap '[ -z "$emulator" ] || kill -ALRM $emulator; chmod -R u+w "$tmp"; rm -rf "$tmp"' EXIT
make_iso
boot
collect
