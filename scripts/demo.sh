#!/bin/bash
# demo.sh [DIR]: profile the demo workload in the guest and leave the data in DIR.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/callchain.sh
. "$TOP/scripts/callchain.sh"

dir=${1:-$BUILD/demo}
mkdir -p "$dir"
rm -f "$dir"/{branches,memory,shadow-stack,frame-pointers,floats,sqlite3}.data
cp "$TOP/emulator/guest/squares.sql" "$dir"
gcc -std=gnu23 -O2 -g -Wall -Wextra -o "$dir/demo" "$TOP/emulator/guest/demo.c"
build_recursive "$dir"
printf '\nBooting an emulated machine (CPU=%s). This is a model, not silicon.\n\n' "${CPU:-cwf}"
SHARE=$dir TOOLS=sqlite3 CMD=$(<"$TOP/emulator/guest/demo.sh") "$TOP/scripts/run.sh"
flame_graph "$dir" shadow-stack "perf record -g: from the shadow stack"
flame_graph "$dir" frame-pointers "perf record -g: by frame pointers, which the program lacks"
printf '\nThe two call graphs are drawn in shadow-stack.svg and frame-pointers.svg.'
printf '\nThe recordings are in %s. To read one here:\n' "$dir"
echo "  build/perf script -i $dir/branches.data -F ip,iregs"
