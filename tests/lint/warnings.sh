#!/bin/bash
# The kernel files that the series adds or changes, under W=1 and sparse.
# shellcheck source=tests/lint/lib.sh
. "$(dirname "$0")/lib.sh"

mapfile -t objects < <(changed_objects "$TREE" base HEAD)
check "the series changes kernel files" test ${#objects[@]} -gt 0
check "no new W=1 or sparse warning in ${#objects[@]} files" \
	no_new_warning "$TREE" "$BUILD/obj/lint" "${objects[@]}"
finish
