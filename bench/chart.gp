# Draw ratios.tsv (mode, ratio, floor) as bars.
set datafile separator tab
stats 'ratios.tsv' using 2 nooutput
set terminal svg size 800, 110 + 22 * STATS_records font 'sans-serif,12' background 'white' noenhanced
set title 'Kernel instructions: peer / ours (emulated)'
set lmargin at screen 0.48
set xrange [0:STATS_max * 1.12]
set yrange [STATS_records - 0.4:-0.6]
set border 3
set tics nomirror scale 0
set grid xtics
set key bottom right
set arrow from 1, graph 0 to 1, graph 1 nohead front dashtype 2
plot 'ratios.tsv' using ($2 / 2):0:($2 / 2):(0.36):ytic(1) with boxxyerror \
		fill solid noborder linecolor '#7fb2dd' notitle, \
	'' using 2:0:(sprintf('%.1f', $2)) with labels left offset 0.5, 0 notitle, \
	'' using 3:0 with points pointtype 13 pointsize 0.8 linecolor 'black' title 'floor'
