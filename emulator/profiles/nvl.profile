# Nova Lake. Even CPUs are P-cores, odd ones E-cores.
# All but the family, model and core types is assumed.
cores = panther-cove, arctic-wolf
signature = 0x00300f10
avx512 = on
cpuid.0xa = -, 0x280, 0x7, 0x8603
core0.cpuid.0x1a = 0x40000005, 0, 0, 0
