package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/store"
)

func TestDirHasOneOwnerAndOutlivesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "data")
	first := openDir(t, path)
	version, err := first.Swap(t.Context(), "a/b", []byte("kept"), store.Absent)
	check(t, err)
	if _, err := store.OpenDir(path); err == nil || !strings.Contains(err.Error(), "another voxkiln process") {
		t.Fatalf("a second OpenDir = %v, want a refusal", err)
	}
	check(t, first.Close())

	abandoned := filepath.Join(path, ".voxkiln-staging", "half-written")
	check(t, os.WriteFile(abandoned, []byte("x"), 0o600))
	if got := wantContent(t, openDir(t, path), "a/b", "kept"); got != version {
		t.Errorf("the version changed from %q to %q", version, got)
	}
	if _, err := os.Stat(abandoned); err == nil {
		t.Error("a half-written file survived")
	}
}

func TestDirKeepsPortableNamesAndNoEmptyFolders(t *testing.T) {
	path := t.TempDir()
	s := openDir(t, path)
	put(t, s, "con/a.", "x")
	put(t, s, "gone/soon/b", "x")
	check(t, s.Delete(t.Context(), "gone/soon/b"))
	check(t, os.WriteFile(filepath.Join(path, "Thumbs.db"), nil, 0o600))

	if _, err := os.Stat(filepath.Join(path, "%63on", "a%2E")); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Join(path, "gone")); err == nil {
		t.Error("an empty folder was left")
	}
	if got, err := s.List(t.Context(), "", "", 10); err != nil || !slices.Equal(keysOf(got), []string{"con/a."}) {
		t.Errorf("List = %q, %v; want only the store's own key", keysOf(got), err)
	}
}

func TestDirThatIsDeletedIsAnOutage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data")
	s := openDir(t, path)
	check(t, os.RemoveAll(path))
	wantOutage(t, s)
}
