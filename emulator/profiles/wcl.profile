# Wildcat Lake. Even CPUs are P-cores, odd ones E-cores.
cores = cougar-cove, darkmont
signature = 0x000d0651
