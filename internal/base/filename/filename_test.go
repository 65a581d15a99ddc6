package filename

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestEscape(t *testing.T) {
	for id, want := range map[string]string{
		"chair":               "chair",
		"Chair v1.2":          "Chair v1.2",
		"椅子":                  "椅子",
		"Game: Main Building": "Game%3A Main Building",
		"../x":                "%2E.%2Fx",
		`a\b`:                 "a%5Cb",
		".":                   "%2E",
		"..":                  "%2E%2E",
		"end.":                "end%2E",
		" padded ":            "%20padded%20",
		"100%":                "100%25",
		"NUL":                 "%4EUL",
		"con .txt":            "%63on .txt",
		"COM¹":                "%43OM¹",
		"console":             "console",
		"a\x1b\u202e\xff":     "a%1B%E2%80%AE%FF",
		"":                    "%",
	} {
		if got := Escape(id); got != want {
			t.Errorf("Escape(%q) = %q, want %q", id, got, want)
		}
	}
}

func TestEscapeGivesOneCreatableNameThatDecodesToTheID(t *testing.T) {
	dir := t.TempDir()
	awkward := rapid.StringOfN(rapid.RuneFrom([]rune(`./\: %~aAé椅`)), 1, 200, 200)
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.OneOf(awkward, rapid.StringN(1, 200, 200)).Draw(t, "id")
		name := Escape(id)
		if !filepath.IsLocal(name) || filepath.Base(name) != name || !utf8.ValidString(name) {
			t.Fatalf("%q is not one file name", name)
		}
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if back, _ := url.PathUnescape(name); back != id && !strings.Contains(name, "%~") {
			t.Fatalf("%q decodes to %q", name, back)
		}
	})
}

func TestLongIDsStayApart(t *testing.T) {
	stem := strings.Repeat(":椅", 49)
	a, b := Escape(stem+"a"), Escape(stem+"b")
	if a == b || len(a) > maxBytes || !utf8.ValidString(a) {
		t.Errorf("names %q and %q, want two of at most %d bytes of UTF-8", a, b, maxBytes)
	}
}

func TestEscapeAllSeparatesWhatAFileSystemWouldMerge(t *testing.T) {
	names := EscapeAll([]string{"Chair", "Chair", "v2", "V2", "caf\u00e9", "cafe\u0301"})
	if names[0] != "Chair" || names[1] != "Chair" {
		t.Errorf("an uncontested id became %q and %q", names[0], names[1])
	}
	for i := 2; i < len(names); i += 2 {
		if !strings.Contains(names[i], "%~") || Fold(names[i]) == Fold(names[i+1]) {
			t.Errorf("%q and %q are one name on macOS", names[i], names[i+1])
		}
	}
}
