package fault_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/fault"
)

var update = flag.Bool("update", false, "write the table of docs/findings.md")

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheManualListsEveryFinding(t *testing.T) {
	const path, header = "../../docs/findings.md", "| Code | Severity | Meaning |\n| --- | --- | --- |\n"
	kinds := fault.Kinds()
	slices.SortStableFunc(kinds, func(a, b fault.Kind) int { return strings.Compare(a.Code, b.Code) })
	var want strings.Builder
	for _, k := range kinds {
		fmt.Fprintf(&want, "| `%s` | %s | %s |\n", k.Code, k.Severity, k.Meaning)
	}
	before, rest, found := strings.Cut(read(t, path), header)
	if !found {
		t.Fatalf("%s has no table of findings", path)
	}
	got := regexp.MustCompile(`^(\|.*\n)*`).FindString(rest)
	switch {
	case *update:
		if err := os.WriteFile(path, []byte(before+header+want.String()+rest[len(got):]), 0o644); err != nil {
			t.Fatal(err)
		}
	case got != want.String():
		t.Errorf("the table of %s does not match codes.go: run 'make generate'", path)
	}
}

func TestEveryFindingIsReportedSomewhere(t *testing.T) {
	var source strings.Builder
	for _, root := range []string{"../../pipeline", "../../internal"} {
		err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				source.WriteString(read(t, root+"/"+name))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	declared := regexp.MustCompile(`(?m)^\t(\w+) +=`).FindAllStringSubmatch(read(t, "codes.go"), -1)
	if len(declared) != len(fault.Kinds()) {
		t.Fatalf("codes.go names %d of the %d kinds", len(declared), len(fault.Kinds()))
	}
	for _, name := range declared {
		if !regexp.MustCompile(`fault\.` + name[1] + `\b`).MatchString(source.String()) {
			t.Errorf("nothing reports %s", name[1])
		}
	}
}
