#!/bin/bash
# pebs-check passes on a machine in use. pebs-check.slow.sh does the same on each profile.
# shellcheck source=tests/deb/lib.sh
. "$(dirname "$0")/lib.sh"

check_busy_machine cwf
finish
