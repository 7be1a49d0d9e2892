#!/bin/bash
# perf says why an event is not batched, and why it is refused. The user guide
# must have an entry for each message.
# shellcheck source=tests/perf/lib.sh
. "$(dirname "$0")/lib.sh"

cases batching verdict <<'EOF'
record -v | batched
record -v -e branches:p -c 10000 -Iax,ssp,ymm -b -k monotonic | batched
record -v -e '{branches:p,cycles}:S' | batched
record -v -e '{cpu/event=0xc5,period=2000,acr_mask=2/pp,cpu/event=0xc4,period=9000,acr_mask=3/}:S' | batched
record -v -e branches:p -g | not batched: -g or --call-graph walks the stack
record -v -e branches:p --call-graph dwarf | not batched: --call-graph dwarf copies the stack
record -v -e branches:p --user-regs=ax | not batched: --user-regs on an event that also samples the kernel
record -v -e branches:p -Ics | not batched: -I or --user-regs includes cs or ss
record -v -e branches:p --no-buffering | not batched: --no-buffering wakes perf
record -v -e branches:p -c 5000000000 | not batched: the period (-c) is too long
record -v -e '{branches:p,cs}:S' | not batched: :S reads a group member
record -v -e branches:p --all-cgroups | not batched: --all-cgroups looks up the cgroup
record -v -e branches:p --phys-data | not batched: --phys-data and the page size options
record -v -e branches:p -R | not batched: -R asks for raw data
EOF

BEFORE='echo 0 >/proc/sys/kernel/perf_event_batching' cases "sysctl" verdict <<'EOF'
record -v -B -e branches:p | not batched: kernel.perf_event_batching is 0
EOF

# These two options need Intel PT and a perf with BPF. also.so asks the kernel as they would.
gcc -std=gnu23 -O2 -Wall -Wextra -shared -fPIC -o also.so "$TOP/tests/perf/also.c" || exit
BEFORE='export LD_PRELOAD=/share/also.so ALSO=aux' cases "AUX sample" verdict <<'EOF'
record -v -B -e branches:p | not batched: --aux-sample copies the trace at each sample
EOF
BEFORE='export LD_PRELOAD=/share/also.so ALSO=signal' cases "signal" verdict <<'EOF'
record -v -B -e branches:p | not batched: a BPF filter (--filter) or a signal handles each sample
EOF

APPEND=tsc=unstable cases "unstable TSC" verdict <<'EOF'
record -v -e branches:p -k monotonic | not batched: the clock (-k, or the default) does not run on the TSC
EOF

cases cwf refusal <<'EOF'
record -Izmm | this CPU has no AVX-512, or the hypervisor hides it
record -Ir16 | this CPU has no APX, or the hypervisor hides it
record -Ixmm16 | Unknown register
record -e cpu-clock -Issp | Only the CPU's own counters can sample
record -e '{cpu/event=0xc5,period=2000,acr_mask=2/,cpu/event=0xc4,period=9000,acr_mask=3/}:S' | Only a group with a precise leader can sample a count under acr_mask
record -e '{branches,branches,branches}:ppp' | The event does not fit in its group
record -e branches:pG | A precise event cannot sample a guest
EOF

MODEL='shadow_stacks=0 cpuid.0x23.4=0,0x40020000,0,0 cpuid.0x23.5=-,0,-,0' cases "reduced CPU" refusal <<'EOF'
record -Issp | this CPU has no user shadow stack support, or the hypervisor hides it
record -e branches:ppp | No counter can sample this event at precise level 3
record -e branches:pp -Iymm | This CPU's precise records do not hold YMM
record -e branches:pp -Iax | This CPU's precise records do not hold these registers
record -e branches:pp -b | This CPU's precise records do not hold branches
EOF

CPU=ptl APPEND=nousershstk MODEL=cpuid.0x23.5=-,-,0x7,- cases "reduced P-core" refusal <<'EOF'
record -Issp | the kernel has not enabled
record -e cpu_core/mem-loads/ppp | No counter can sample this event at precise level 3
record -e cpu_core/slots/pp | This event cannot be sampled precisely
EOF

KERNEL=stock cases "stock kernel" refusal <<'EOF'
record -e branches:p | This CPU has architectural PEBS, but the kernel does not drive it
mem record | This CPU has architectural PEBS, but the kernel does not drive it
record -Issp | this kernel lacks the extended register interface
EOF

APPEND=noarchpebs cases noarchpebs refusal <<'EOF'
record -e branches:p | Architectural PEBS is turned off
EOF

APPEND=noxsaves cases "no XSAVES" refusal <<'EOF'
record -Ixmm | the driver of this PMU has no extended registers
record -e branches -Ixmm0 | This kernel samples XMM registers only with a precise event
EOF

CPU=guest cases "virtual machine" refusal <<'EOF'
record -e branches:p | This virtual machine has no PEBS
c2c record | This virtual machine has no PEBS
EOF

CPU=nopebs cases "no PEBS" refusal <<'EOF'
record -e branches:p | This CPU offers no PEBS
EOF

CPU=nopmu cases "no PMU" refusal <<'EOF'
record -Ixmm | this machine has no hardware events
EOF
finish
