#!/bin/bash
# Run "make deb" in one fresh Debian 13 root. Install the packages in another, boot
# it, and remove them again.
# shellcheck source=tests/lib.sh disable=SC2016
. "$(dirname "$0")/../lib.sh"

# debian ARGUMENT...: make a root, run the hooks in it and delete it.
debian() {
	apt-config dump | grep -E '^Acquire::(http|Check-)' >"$WORK/apt.conf"
	mmdebstrap --variant=apt --dpkgopt=force-unsafe-io --aptopt="$WORK/apt.conf" "$@" \
		trixie /dev/null "$(mirror 'bookworm|trixie|(old)?stable')"
}

# inside COMMANDS: a hook. sh reads it, and does not know the quoting that bash would print.
inside() {
	local quoted=${1//\'/\'\\\'\'}

	echo "--customize-hook=env -u APT_CONFIG -u XDG_CACHE_HOME -u CCACHE_DIR HOME=/root" \
		"PATH=/usr/sbin:/usr/bin chroot \"\$1\" bash -ec '$quoted'"
}

# The root starts with make alone. The compiler's cache outlives it.
build_packages() {
	local ccache=$BUILD/obj/deb-ccache

	mkdir -p "$ccache"
	git -C "$TOP" ls-files -z | tar -C "$TOP" --null -T - --ignore-failed-read -cf "$WORK/source.tar"
	cat "$BUILD/obj/default/.config" "$TOP/tests/deb/reduced.config" >"$WORK/config"
	debian --include=make "$(inside 'mkdir -p /src /root/.cache/{ccache,arch-pebs}')" \
		--customize-hook="tar-in $WORK/source.tar /src" \
		--customize-hook="copy-in $WORK/config /" \
		--customize-hook="copy-in $CACHE/linux /root/.cache/arch-pebs" \
		--customize-hook="sync-in $ccache /root/.cache/ccache" \
		"$(inside 'chown -R 0:0 /src /root; cd /src; make deb CONFIG=/config || tail -n 60 build/log/deb-*')" \
		--customize-hook="sync-out /root/.cache/ccache $ccache" \
		--customize-hook="copy-out /src/build/deb $WORK"
}

# snapshot STATE: a hook that saves the root, its list of files and the kernel that GRUB boots.
snapshot() {
	inside "mkdir /$1; cd /$1"'
		find /boot /etc/alternatives /etc/kernel /usr ! -name "*.pyc" ! -type d -printf "%p %l\n" | sort >files
		pkgdatadir=/usr/share/grub grub_probe=true grub_mkrelpath=echo GRUB_DEVICE=/dev/sda1 \
			/etc/grub.d/10_linux >grub.cfg
		cp "/boot/$(grep -om 1 "vmlinuz-[^ ]*" grub.cfg)" vmlinuz
		tar -C / -cf root.tar --exclude=usr/lib/modules/*-amd64 \
			--exclude=usr/share/{doc,man,locale,zoneinfo,perl,grub} \
			--exclude=usr/lib/{systemd,udev,*/gconv} bin sbin lib lib64 etc usr'
}

install_and_remove() {
	debian --include=linux-image-cloud-amd64,linux-perf,grub-common "$(snapshot before)" \
		--customize-hook="copy-in $WORK/deb /" \
		"$(inside 'apt-get -y install /deb/linux-{image,perf}-*pebs_*.deb')" "$(snapshot installed)" \
		"$(inside 'apt-get -y install /deb/linux-headers-*.deb')" \
		"$(inside "apt-get -y --autoremove purge '^linux-.*-pebs'")" "$(snapshot after)" \
		--customize-hook="copy-out /before /installed /after $WORK"
}

# boot STATE COMMANDS: the output is in $WORK/STATE.out. The guest has no disk, so
# it brings its own initramfs and unpacks the root there.
boot() {
	mkdir "$WORK/share"
	ln "$WORK/demo" "$WORK/$1/root.tar" "$WORK/share"
	echo "export PATH=/usr/local/bin:/usr/sbin:/usr/bin; $2" >"$WORK/share/command"
	KERNEL=$WORK/$1/vmlinuz SHARE=$WORK/share PERF=none MEMORY=2048 TIMEOUT=3600 guest '
		mkdir /debian && tar -xf root.tar -C /debian && mv demo command /debian && rm root.tar &&
		cd /debian && mkdir tmp proc sys dev && for dir in proc sys dev; do mount --bind /$dir $dir; done &&
		mount --bind /dev/null proc/kallsyms && chroot . /bin/sh /command; true' >"$WORK/$1.out" 2>&1
	check_eq "$1: the guest ends clean" 0 $?
	comment "$(grep -v ' spin ' "$WORK/$1.out")"
	rm -r "$WORK/share"
}

features() {
	sed -n "s/^$1 *\([^ ]*\): \[ on .*/\1/p" "$WORK/installed.out" | sort
}

test_distribution() {
	local commands='uname -r; perf version; command -v perf; command -v pebs-check
		for event in branches branches:p; do
			perf record -N -o data -e $event true >log 2>&1 && echo "$event works" || echo "$event is refused"
		done'

	boot before "$commands"
	check_eq "the distribution's kernel counts, but refuses :p" "cloud-amd64 branches works branches:p is refused" \
		"$(grep -oE 'cloud-amd64$|^branches.*' "$WORK/before.out" | xargs)"
	check "removal restores the files" diff "$WORK"/{before,after}/files
	check "and GRUB's menu" diff "$WORK"/{before,after}/grub.cfg
	boot after "$commands"
	check "the machine then boots as before" diff "$WORK"/{before,after}.out
}

test_upgraded() {
	local out=$WORK/installed.out depth taken

	boot installed 'uname -r
		perf version --build-options | sed s/^/ours/; /usr/bin/perf version --build-options | sed s/^/theirs/
		modprobe binfmt_misc && grep ^binfmt_misc /proc/modules
		perf record -N -o data -e branches:p -Issp -c 10000 ./demo calls
		perf script -i data -S spin -F ip,sym,iregs
		echo "def process_event(sample): print(\"python:\", sample.get(\"symbol\"))" >count.py
		perf script -i data -s count.py | grep -c "python: spin" | sed "s/^/python sees /"
		perf record -N -o data -e branches:up --call-graph dwarf -c 100000 ./demo calls >/dev/null
		perf script -i data -F ip,sym | grep -c " main$" | sed "s/^/unwound /"
		perf mem record -N -o data -t load --ldlat 3 -U -c 1009 ./demo memory
		perf mem report -i data --stdio --sort mem,sym --percent-limit 1 | grep read_
		perf test "Sample parsing" "Extended register layout" "perf record extended registers" "precise group"
		pebs-check sampling regs | tail -n 2'

	check "GRUB boots our kernel by default" grep -x '6\.12\..*-pebs' "$out"
	check "with an initramfs" grep -m 1 'initrd.*-pebs$' "$WORK/installed/grub.cfg"
	check "and still offers the distribution's" grep 'vmlinuz-.*-cloud-amd64' "$WORK/installed/grub.cfg"
	check "its signed modules load" grep '^binfmt_misc .* Live' "$out"
	check_eq "perf has each feature of the distribution's" "" "$(comm -13 <(features ours) <(features theirs))"
	check_eq "among them the TUI, scripting, DWARF and BPF" "bpf_skeletons dwarf libperl libpython libslang" \
		"$(features ours | grep -xE 'bpf_skeletons|dwarf|libperl|libpython|libslang' | xargs)"
	check "perf trace has its groups of system calls" grep 'linux-perf-pebs/.*strace/groups/file' "$WORK/installed/files"
	for depth in 1 2 3; do
		taken=$(grep -cE " spin .* $(sed -n "s/^depth $depth: .* SSP/SSP/p" "$out")\b" "$out")
		# The event counts in the kernel too, so each timer tick may move a sample in or out.
		check_eq "200000 branches at depth $depth give 20 samples with its SSP" 1 $((taken >= 18 && taken <= 22))
	done
	check "a Python script sees the same samples" grep -x "python sees $(grep -c ' spin .*SSP' "$out")" "$out"
	check "DWARF unwinds each of 6 samples to main()" grep -x 'unwound 6' "$out"
	check "perf mem: the hot array hits L1" grep -E 'L1.* hit .*read_hot' "$out"
	check "perf mem: the cold array is read from RAM" grep -E 'RAM.* hit .*read_cold' "$out"
	check_eq "perf test passes" "Ok Ok Ok Ok" "$(sed -nE 's/^ *[0-9.]+: .*: (Ok|FAILED|Skip).*/\1/p' "$out" | xargs)"
	check "pebs-check passes" grep -x PASSED "$out"
}

gcc -std=gnu23 -O2 -o "$WORK/demo" "$GUEST/demo.c"
check "make deb works on Debian 13" build_packages || finish
check "the packages install and are removed" install_and_remove || finish
test_distribution
test_upgraded
finish
