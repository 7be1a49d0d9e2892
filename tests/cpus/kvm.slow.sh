#!/bin/bash
# A KVM guest runs while its host samples precisely.
# shellcheck source=tests/cpus/lib.sh
. "$(dirname "$0")/lib.sh"

compile kvm_test
export KERNEL=full
CPU=cwf guest ./kvm_test | relay cwf
CPU=ptl CPUS=2 MODEL=guest_buffer=host guest "$(on_each_core_type ./kvm_test)" | relay ptl
finish
