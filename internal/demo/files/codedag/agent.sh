# Stands in for a coding agent. Like any text agent, it gets its prompt on standard input and edits the folder that it runs in.
set -e

prompt=
while IFS= read -r line || [ -n "$line" ]; do prompt="$prompt $line"; done

# The pause lets a person see tasks run side by side.
say() {
	echo "$1"
	sleep 0.4 2>/dev/null || true
}

# put FILE LINE... writes a file.
put() {
	file=$1
	shift
	say "Writing $file"
	printf '%s\n' "$@" >"$file"
}

case $CDG_TASK_ID in
1)
	put lib/fold.sh 'fold() {' '	op=$1 total=$2' '	shift 2' '	for n; do total=$((total $op n)); done' '	echo "$total"' '}'
	put tests/fold.sh 'expect 7 fold - 10 1 2'
	echo "Added fold."
	;;
2)
	put lib/sum.sh 'sum() { fold + 0 "$@"; }'
	put tests/sum.sh 'expect 9 sum 2 3 4' 'expect 0 sum'
	echo "Added sum."
	;;
3)
	# The first try is wrong on purpose. It is mended only when cdg hands over the output of the failed check.
	case $prompt in
	*"FAIL: product"*)
		put lib/product.sh "product() { fold '*' 1 \"\$@\"; }"
		echo "A product starts from 1, not 0. Mended."
		;;
	*)
		put lib/product.sh "product() { fold '*' 0 \"\$@\"; }"
		put tests/product.sh 'expect 24 product 2 3 4'
		echo "Added product. All tests pass."
		;;
	esac
	;;
4)
	put tally.sh 'for file in lib/*.sh; do . "./$file"; done' 'echo "sum $(sum "$@"), product $(product "$@")"'
	put tests/tally.sh 'expect "sum 9, product 24" sh tally.sh 2 3 4'
	echo "Added tally.sh."
	;;
*)
	echo "This scripted agent knows only the tasks of the demo." >&2
	exit 1
	;;
esac
