# Clearwater Forest. No dump was found: it is assumed to match Panther Lake's E-core.
cores = darkmont
signature = 0x000d06d1
cpuid.0xa = -, 0x80, -, -
