# Loads lib/*.sh and runs tests/*.sh.
passed=0 failed=0

expect() {
	want=$1
	shift
	got=$("$@")
	if [ "$got" = "$want" ]; then
		passed=$((passed + 1))
	else
		failed=$((failed + 1))
		echo "FAIL: $* gave '$got', want '$want'"
	fi
}

for file in lib/*.sh tests/*.sh; do
	. "./$file"
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
