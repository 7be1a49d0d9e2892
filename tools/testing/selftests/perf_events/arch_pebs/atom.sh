#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A test runs on the first CPU that it is allowed, which on a hybrid machine
# is a P-core. Run them all again on an E-core.

cpus=/sys/bus/event_source/devices/cpu_atom/cpus
if [ ! -e $cpus ]; then
	echo "not a hybrid machine"
	exit 4
fi

status=0
for test in "$(dirname "$0")"/*_test; do
	taskset -c "$(cat $cpus)" "$test" || status=1
done
exit $status
