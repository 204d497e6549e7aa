package localfs

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"lakesweep/internal/testenv"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAFolderLargerThanOneReadIsListedWhole(t *testing.T) {
	const files = 1200
	dir := t.TempDir()
	for i := range files {
		write(t, filepath.Join(dir, fmt.Sprintf("part-%040d", i)), "data")
	}
	seen := map[string]bool{}
	for entry, err := range Current.ReadFolder(dir) {
		if err != nil {
			t.Fatal(err)
		}
		info := testenv.Must(entry.Stat())
		if seen[entry.Name] || info.Name != entry.Name || info.Size != 4 {
			t.Fatalf("%s came twice, or is described as %+v", entry.Name, info)
		}
		seen[entry.Name] = true
	}
	if len(seen) != files {
		t.Errorf("listed %d of %d files", len(seen), files)
	}
}

func TestAReadIsPinnedToTheListedVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "part")
	write(t, path, "data")
	listed := testenv.Must(Stat(path)).DataFile
	got := make([]byte, 2)
	if unchanged, err := Current.ReadPinned(path, listed, got, 2); !unchanged || err != nil || string(got) != "ta" {
		t.Errorf("read %q: %v, %v", got, unchanged, err)
	}
	write(t, path, "more data")
	if unchanged, err := Current.ReadPinned(path, listed, got, 2); unchanged || err != nil {
		t.Errorf("after a rewrite: %v, %v", unchanged, err)
	}
	if _, err := Current.ReadPinned(path+"/below", listed, got, 2); !IsMissing(err) {
		t.Errorf("a path below a file: %v", err)
	}
}
