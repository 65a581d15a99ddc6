#!/bin/sh
# Tests a group of packages. `make test` runs all but unit at once.
# scripts/lint.sh runs all of go vet, so go test does not repeat its part.
#
#   driving     These drive the binary, servers and browsers. They take longest, and often wait.
#   raced       These share state between goroutines, so they run under the race detector, which needs cgo.
#               So do those tests of the computing packages that are about threads.
#   computing   The rest only compute, so they fill the others' gaps at the lowest priority.
#   purego      The packages that have assembly, without it.
#   js          The tests of the JavaScript that need no browser.
#   unit        What `make check` runs: the tests that need no server and bake nothing large.
#
# The group compile-raced only compiles what raced needs.
#
# Usage: scripts/test.sh GROUP
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

# These are lists of words, so they are not quoted below.
driving=$(go list ./e2e ./tools/bench)
serving=$(go list ./client/... ./internal/service/... ./internal/testkit/testservers/... ./workers/...)
raced="$serving
$(go list ./internal/base/parallel)"
computing=$(go list ./... | grep -vxF -e "$driving" -e "$raced")
assembled=$(go list -f '{{if .SFiles}}{{.ImportPath}}{{end}}' ./...)

has_c_compiler() {
	compiler=$(go env CC)
	command -v "${compiler%% *}" >/dev/null 2>&1
}

# The tag purego would have crypto, protobuf, gRPC and all above them compiled again.
# So this writes an overlay into a folder, in which our own files read as if the tag were set: the tag gc always is.
write_purego_overlay() {
	entries=
	for file in $(grep -rl --include='*.go' --include='*.s' --exclude-dir='.?*' --exclude-dir=node_modules '^//go:build.*purego' -- *); do
		mkdir -p "$1/$(dirname "$file")"
		sed '/^\/\/go:build/s/purego/gc/g' "$file" >"$1/$file"
		entries="${entries:+$entries,}\"$file\":\"$1/$file\""
	done
	echo "{\"Replace\":{$entries}}" >"$1/overlay.json"
}

case ${1:-} in
driving) exec go test -vet=off -timeout 14m $driving ;;
computing) exec nice -n 19 go test -vet=off -timeout 14m ./pipeline $computing ;; # The longest starts first, or it would end alone.
purego)
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	write_purego_overlay "$work"
	files='{{.GoFiles}} {{.SFiles}} {{.TestGoFiles}} {{.XTestGoFiles}}'
	if [ "$(go list -overlay "$work/overlay.json" -f "$files" ./...)" != "$(go list -tags purego -f "$files" ./...)" ]; then
		echo "$0: the overlay selects other files than -tags purego does" >&2
		exit 1
	fi
	nice -n 19 go test -vet=off -overlay "$work/overlay.json" -short $assembled
	;;
js)
	npm test --prefix client/js
	exec node --test e2e/browser/sources.test.js
	;;
unit) exec go test -vet=off -short $(go list ./... | grep -vxF -e "$driving" -e "$serving") ;;
compile-raced) ! has_c_compiler || CGO_ENABLED=1 go build -race $raced ;;
raced)
	if ! has_c_compiler; then
		echo "There is no C compiler ($compiler), so all tests run without the race detector." >&2
		exec go test -vet=off $raced
	fi
	export CGO_ENABLED=1
	go test -vet=off -race $raced
	exec go test -vet=off -race ./mesh ./pipeline -short -run 'ThreadCount|Cancelling|SideBySide'
	;;
*)
	echo "$0: name driving, compile-raced, raced, computing, purego, js or unit" >&2
	exit 2
	;;
esac
