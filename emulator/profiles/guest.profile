# A virtual machine on Clearwater Forest: its model number, and a version 2 PMU.
cores = virtual
signature = 0x000d06d1
hypervisor = on
debug_store = off
