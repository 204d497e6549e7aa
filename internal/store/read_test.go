package store

import (
	"os"
	"path/filepath"
	"testing"
)

func TestHeldFoldersReadTheirOwnFiles(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	// One name starts as another does, and one folder is the common one itself.
	for _, names := range [][]string{{"t/a", "t/ab"}, {"t/ab", "t/a", "t/a/b"}, {"t/a/b"}, {"t/a", "t"}} {
		var folders []*Folder
		for _, name := range names {
			folders = append(folders, &Folder{driver: Disk{}, path: root + "/" + name, meter: &Meter{}})
			if err := os.MkdirAll(root+"/"+name, 0o777); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(root+"/"+name+"/f", []byte(name), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		readAll := func(when string) {
			for i, name := range names {
				listed, _ := Disk{}.Stat(t.Context(), root+"/"+name+"/f")
				got := make([]byte, len(name))
				if _, err := folders[i].Open(t.Context(), listed).ReadAt(got, 0); err != nil || string(got) != name {
					t.Errorf("%v %s: %s reads as %q, %v", names, when, name, got, err)
				}
			}
		}
		release := HoldOpen(folders)
		readAll("held")
		release()
		readAll("released")
	}
}
