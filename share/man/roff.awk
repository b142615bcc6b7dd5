# Turns the command's help and listings into man(7) macros, going by their layout.

function text(line) {
    sub(/^ +/, "", line)
    gsub(/\\/, "\\\\e", line)
    gsub(/-/, "\\-", line)
    print "\\&" line
}

function item(name, rest) {
    sub(/^ +/, "", name)
    gsub(/-/, "\\-", name)
    print ".TP\n\\fB" name "\\fR"
    text(rest)
}

/^Usage: / { print ".SH SYNOPSIS\n.nf"; in_usage = 1; sub(/^Usage:/, "") }
in_usage && /^$/ { print ".fi\n.SH DESCRIPTION"; in_usage = 0; next }
in_usage { text($0); next }

/^$/ { after_gap = 1; next }

# "Commands:"
/^[A-Z][a-z]+:$/ { print ".SH " toupper(substr($0, 1, length($0) - 1)); after_gap = 0; next }

# "key: values", and its lines below, as `config options` and `config algorithms` list them.
/^[a-z_.0-9]+: / { item(substr($1, 1, length($1) - 1), substr($0, length($1) + 2)); next }
/^    [^ ]/ { print ".br"; text($0); next }

# "  --option VALUE  meaning", and its further lines.
/^(  )?[^ ]/ && match($0, /[^ ]  +/) { item(substr($0, 1, RSTART), substr($0, RSTART + RLENGTH)); after_gap = 0; next }
/^     / { text($0); next }

/^  / { print ".IP"; text($0); next }

after_gap { print ".PP"; after_gap = 0 }
{ text($0) }
