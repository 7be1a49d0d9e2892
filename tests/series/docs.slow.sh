#!/bin/bash
# The kernel documents and the man pages that the series touches build.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

export PATH=/usr/bin:$PATH

# changed OPTION PATHSPEC
changed() {
	git -C "$TREE" diff --name-only "$1" base HEAD -- "$2"
}

# A folder built alone cannot resolve references to the others.
sphinx() {
	kbuild "$TREE" "$BUILD/obj/docs" SPHINXDIRS="$1" htmldocs >"$WORK/log" 2>&1 ||
		{ cat "$WORK/log"; return 1; }
	! grep -Ff <(changed --diff-filter=A 'Documentation/*.rst') "$WORK/log" |
		grep -vE 'unknown document|undefined label' | grep -E 'WARNING|ERROR|CRITICAL'
}

rm -rf "$BUILD/obj/docs"
for dir in $(changed --diff-filter=A 'Documentation/*.rst' | sed 's,^Documentation/\(.*\)/.*,\1,' | sort -u); do
	check "Documentation/$dir" sphinx "$dir"
done
for page in $(changed --diff-filter=AM 'tools/perf/Documentation/perf-*.txt'); do
	page=$(basename "$page" .txt).1
	check "$page" make -C "$TREE/tools/perf/Documentation" OUTPUT="$WORK/" "$WORK/$page"
done
finish
