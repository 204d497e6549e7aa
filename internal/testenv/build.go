package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Build returns the two programs, built from this checkout. Go's cache makes
// that quick, and packages that test at once share the files.
func Build(t testing.TB) (coordinator, worker string) {
	t.Helper()
	// The race detector cannot see into the programs, and its settings would make Go compile them anew.
	NotUnderRace(t)
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return Root("bin", "test", "coordinator"), Root("bin", "test", "worker")
}

var build = sync.OnceValue(func() error {
	// go test reuses a result until something that the test opened changes. Walking the source folders makes
	// it run the test again when the programs' source has changed.
	visit := func(_ string, _ fs.DirEntry, err error) error { return err }
	for _, source := range []string{"cmd", "internal"} {
		if err := filepath.WalkDir(Root(source), visit); err != nil {
			return err
		}
	}
	folder := Root("bin", "test")
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// The lock stops two test processes from writing the same programs at once.
	lock := flock.New(filepath.Join(folder, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-buildvcs=false", "-o", folder, "./cmd/...")
	command.Dir = Root()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
})
