#!/bin/bash
# Where the driver meets the rest of the system: BPF, a tickless CPU, nodes, sleep,
# kexec and a crash kernel.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# Some of the selftests spin for a length of time.
export MHZ=$SLOW_MHZ

# The emulated CPUs are threads of one core, which the kernel does not expect on two nodes.
KERNEL=full CPUS=2 APPEND='nmi_watchdog=0 numa=fake=2' ALLOW=topology_sane \
	suite nodes "run buffer -t on_the_node_of_its_cpu"

KERNEL=full CPUS=2 APPEND='nohz_full=1 nmi_watchdog=0' suite full "
	run handler -t bpf_program
	run sleep -f mode
	pmuctl set sleep_resets=off
	label='registers kept' run sleep -f mode
	taskset -p 2 \$\$ >/dev/null
	label=tickless run batching -t records_wait_at_most_20_ms
	label=tickless run frequency"

KERNEL=full APPEND='nmi_watchdog=0 brd.rd_size=262144 resume=/dev/ram0 hibernate=nocompress' \
	suite hibernation "mkswap /dev/ram0 >/dev/null && swapon /dev/ram0 && run sleep -t hibernate"

# second_kernel TITLE LOAD-OPTION COMMAND: it gets this guest's own files, and samples.
second_kernel() {
	SHARE=$WORK/share TOOLS=kexec suite "$1" "
	if [ ! -e /second-kernel ]; then
		touch /second-kernel
		(cd / && find . -xdev ! -path './run/*' ! -path './tmp/*' | cpio -o -H newc >/tmp/initrd 2>/dev/null)
		kexec -c $2 bzImage-full --initrd=/tmp/initrd --reuse-cmdline
		while_sampling $3
		exit 1
	fi
	run sampling -t basic_fields -t many_batches"
}

cp -r "$SHARE" "$WORK/share"
cp "$BUILD/bzImage-full" "$WORK/share"
export KERNEL=full APPEND='init_on_free=1 nmi_watchdog=0'
second_kernel kexec -l 'kexec -x -e'
APPEND+=' crashkernel=256M' ALLOW='panic.*sysrq triggered' \
	second_kernel "crash kernel" -p "sh -c 'echo c >/proc/sysrq-trigger'"
finish
