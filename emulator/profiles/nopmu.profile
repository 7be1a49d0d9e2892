# A virtual machine on Clearwater Forest without a PMU.
cores = virtual
signature = 0x000d06d1
hypervisor = on
debug_store = off
cpuid.0xa = 0, 0, 0, 0
misc_enable = 0x1801
perf_capabilities = 0
