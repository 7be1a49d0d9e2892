# Sierra Forest without any PEBS.
cores = crestmont
signature = 0x000a06f3
misc_enable = 0x851089
perf_capabilities = 0x303f
