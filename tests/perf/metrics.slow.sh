#!/bin/bash
# metrics.sh on the remaining profiles too.
ALL_PROFILES=1 exec "$(dirname "$0")/metrics.sh"
