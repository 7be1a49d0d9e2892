#!/bin/bash
# The series' KUnit suites, which run while the guest boots.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

export TIMEOUT=180 PERF=none APPEND='kunit.enable=1 log_buf_len=1M' DMESG=$WORK/dmesg
check "the kernel runs them without a warning" guest true
sed -E 's/^\[[ 0-9.]*\] //' "$DMESG" >"$WORK/ktap"
grep -E '^ {8,}not ok|FAILED' -A 4 "$WORK/ktap" | sed 's/^/# /'
# A suite's cases are indented once.
sed -nE 's/^ {4}((not )?ok |1\.\.)/\1/p' "$WORK/ktap" | relay kunit
finish
