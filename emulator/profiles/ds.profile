# Sierra Forest: adaptive DS-based PEBS, which stock Linux 6.12 drives.
cores = crestmont
signature = 0x000a06f3
