# table.awk LIST SELECTED RESULT...: print the results as Markdown tables.
#
# LIST is the output of "bench --list", and SELECTED the part of it to show. A RESULT
# is named KERNEL.tsv and holds lines of "bench ROW". The ratios against the peer
# also go to the file that -v ratios= names.

function heading(table) {
	if (table == "chain") {
		print "| Row | 32 frames | Peer | Ours | Chain alone | Bytes |"
		print "|---|---|--:|--:|--:|--:|"
		return
	}
	print "| Row | Mode | " (table == "stock" ? "Stock" : "Peer") \
	      " | Ours | Ratio | Floor | Interrupts | MSR accesses | Lost |"
	print "|---|---|--:|--:|--:|--:|--:|--:|--:|"
}

function against(ratio, floor) {
	ratio = sprintf(floor == 1 ? "%.3f" : "%.2f", ratio)
	return ratio " | " (!floor ? "" : ratio + 0 >= floor ? floor : floor " MISSED")
}

function pair(format, values, row, rival) {
	return sprintf(format " / " format, values[rival, row], values["ours", row])
}

function compare(row, rival,	ratio) {
	ratio = cost[rival, row] / cost["ours", row]
	printf "| %s | %s | %.0f | %.0f | %s | %s | %s | %s |\n", row, title[row],
	       cost[rival, row], cost["ours", row], against(ratio, floors[row]),
	       pair("%.3f", interrupts, row, rival), pair("%.2f", msrs, row, rival),
	       pair("%d", lost, row, rival)
	if (rival == "peer")
		printf "%s\t%.2f\t%s\n", title[row], ratio, floors[row] ? floors[row] : "NaN" >ratios
	return ratio
}

function chain(kernel, row) {
	return (kernel, "chain-empty") in cost ? cost[kernel, row] - cost[kernel, "chain-empty"] : 0
}

function chain_ratios(	shadow) {
	shadow = chain("ours", "chain-shadow")
	print "\n| Chain alone | Ratio | Floor |\n|---|--:|--:|"
	printf "| the peer's frame-pointer walk / shadow stack | %s |\n",
	       against(chain("peer", "chain-frames") / shadow, 3)
	printf "| our own frame-pointer walk / shadow stack | %s |\n",
	       against(chain("ours", "chain-frames") / shadow, 0)
}

function print_table(table,	i, row, rival, shown, all, logs) {
	rival = table == "stock" ? "stock" : "peer"
	for (i = 1; i <= count; i++) {
		row = names[i]
		if (tables[row] != table)
			continue
		all++
		if (!(row in selected && ("ours", row) in cost && (rival, row) in cost))
			continue
		if (!shown++)
			heading(table)
		if (table == "chain")
			printf "| %s | %s | %.0f | %.0f | %.0f / %.0f | %s |\n", row, title[row],
			       cost[rival, row], cost["ours", row], chain(rival, row),
			       chain("ours", row), pair("%.0f", bytes, row, rival)
		else
			logs += log(compare(row, rival))
	}
	if (table == "modes" && shown == all)
		printf "| | geometric mean | | | %s | | | |\n", against(exp(logs / all), 3)
	if (table == "chain" && shown == all)
		chain_ratios()
	if (shown)
		print ""
}

BEGIN {
	FS = "\t"
	printf "" >ratios
}

NR == FNR {
	names[++count] = $1
	tables[$1] = $2
	floors[$1] = $3
	title[$1] = $5 ($4 == "sample" ? "" : ", per " $4)
	next
}

FILENAME == ARGV[2] {
	selected[$1]
	next
}

{
	kernel = FILENAME
	gsub(/.*\/|\.tsv$/, "", kernel)
	cost[kernel, $1] = $2
	interrupts[kernel, $1] = $3
	msrs[kernel, $1] = $4
	lost[kernel, $1] = $5
	bytes[kernel, $1] = $7
}

END {
	print_table("modes")
	print_table("stock")
	print_table("other")
	print_table("chain")
}
