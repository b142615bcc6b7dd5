# shellcheck shell=sh
# The candidates come from the command's own help and messages, so that they follow its version.

# _collshim_choices PROGRAM ARGUMENT...: what the command would take in place of the argument "?".
_collshim_choices() {
    "$@" 2>&1 | sed -n 's/.*Choose from: \(.*\)\.$/\1/p' | tr -d , | tr ' ' '\n'
}

# _collshim_words PROGRAM CURRENT [WORD...]: the candidates for CURRENT after the WORDs, one a line. None where
# a file's name is wanted.
_collshim_words() {
    _collshim_program=$1 _collshim_current=$2 _collshim_previous=
    shift 2
    for _collshim_previous in "$@"; do :; done
    if [ $# -gt 0 ] && [ "${_collshim_current#-}" != "$_collshim_current" ]; then
        { "$_collshim_program" "$1" --help 2>/dev/null && echo --help; } | grep -o -e '--[a-z][a-z-]*' | sort -u
        return
    fi
    case $#/${1-}/$_collshim_previous/ in
    0/*) _collshim_choices "$_collshim_program" '?' ;;
    1/explain/* | 1/config/*) _collshim_choices "$_collshim_program" "$1" '?' ;;
    2/config/which/*) _collshim_choices "$_collshim_program" config which '?' --block-bytes 1 --ranks 1 ;;
    */report/--format/* | */report/--fail-on/* | */bench/--group/* | */tune/--calls/*)
        _collshim_choices "$_collshim_program" "$1" "$_collshim_previous" '?'
        ;;
    */bench/--case/*) "$_collshim_program" bench --list | awk '{ print $2 }' ;;
    esac
}
