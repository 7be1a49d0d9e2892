# Input: the lines of decode_opcodes, then objdump's Intel syntax for the same file.
# Derives the lanes from each mnemonic and its operands, and prints every disagreement.

# The size in bytes of an element type, as mnemonics spell it.
function get_size(type) {
	if (type ~ /^(b|8)$/) return 1
	if (type ~ /^([ps]h|phx|w|uw|16|bf16)$/) return 2
	if (type ~ /^([ps]s|psx|d|u?dq|32)$/) return 4
	return type ~ /^([ps]d|q|u?qq|64)$/ ? 8 : 0
}

# Set src_type and dst_type from the mnemonic.
function parse_types(name,    part) {
	if (name ~ /cvtne2/) src_type = dst_type = "w"
	else if (match(name, /cvtt?(ne)?([a-z]+)2(.*)/, part)) { src_type = part[2]; dst_type = part[3] }
	else if (match(name, /pmov(s|us|sx|zx)?([bwdq])([bwdq])$/, part)) { src_type = part[2]; dst_type = part[3] }
	else if (name ~ /pmul(u?dq)|madd52|unpck.qdq/) src_type = dst_type = "q"
	else if (name ~ /unpck.dq|ldup$|hdup$|pdp|dpbf16/) src_type = dst_type = "d"
	else if (name ~ /unpck.wd|sadbw$|maddubsw/) src_type = dst_type = "w"
	else if (name ~ /unpck.bw|alignr/) src_type = dst_type = "b"
	else if (name ~ /ddup$/) src_type = dst_type = "q"
	else if (match(name, /[fi](32|64)x[248]$|dq[au](8|16|32|64)$/, part)) src_type = dst_type = part[1] part[2]
	else if (name ~ /broadcasts[sd]/) src_type = dst_type = name ~ /ss$/ ? "d" : "q"
	else if (name !~ /^v(p|gf|align)/ || name ~ /perm.*p[sd]$/) src_type = dst_type = substr(name, length(name) - 1)
	else src_type = dst_type = substr(name, length(name))
}

function report(problem) {
	print problem ": " $0 " is decoded as " decoded[offset]
	failed = 1
}

NR == FNR { offset = $1; $1 = ""; decoded[offset] = $0; next }

{ offset = $1; sub(/:/, "", offset); sub(/^[^\t]*\t/, ""); sub(/^((rex[.A-Z]*|\{e?vex\}) )+/, "") }
!(offset in decoded) || /bad/ { next }

{
	field_count = split(decoded[offset], field, " ")
	is_arithmetic = $1 ~ /^v?(add|sub|mul|div|min|max|sqrt|r?sqrt(14)?|rcp(14)?|h(add|sub)|addsub|dp|round|rndscale|scalef|get(exp|mant)|range|reduce|u?comi|cmp|fpclass|fn?m(add|sub)(add|sub)?[123]+)[ps][sdh]$/
	if (!field[1]) {
		# objdump accepts rsqrt14 with any prefix.
		if (is_arithmetic && $1 !~ /rsqrt14/) report("missing")
		next
	}

	checked_count++
	parse_types($1)
	width = /zmm/ ? 64 : /ymm/ ? 32 : 16
	size = get_size(src_type) > get_size(dst_type) ? get_size(src_type) : get_size(dst_type)
	is_scalar = src_type ~ /^s[sdh]$/ || dst_type ~ /^s[sdh]$/
	if (!size || field[1] != (is_scalar ? 1 : width / size)) report("lane count")
	if (field_count == 1 && is_arithmetic) report("no operands")
	if (field_count > 1 && !is_arithmetic && $1 !~ /cvt/) report("not arithmetic")

	for (i = 2; i <= field_count; i++) {
		split(field[i], operand, ":")
		type = $2 ~ "^.mm" operand[1] "\\>" ? dst_type : src_type
		if ($2 !~ "mm" operand[1] "\\>" || type !~ /^[ps][sdh]/ || operand[2] != get_size(type))
			report("operand " field[i])
	}
}

END {
	print checked_count " encodings checked"
	exit failed || checked_count < 900
}
