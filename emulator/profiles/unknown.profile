# A part that no kernel has heard of (family 6, model 0xfa), with architectural PEBS.
cores = darkmont
signature = 0x000f06a0
cpuid.0xa = -, 0x80, -, -
cpuid.0x1a = 0x2000007f, 0, 0, 0
