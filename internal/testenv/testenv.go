// Package testenv sets up what tests need: the built programs, other installed programs, servers on loopback,
// and an environment in which no cloud SDK reaches a real service.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns a path within the repository.
func Root(parts ...string) string { return filepath.Join(append([]string{root}, parts...)...) }

// root is found before any test can change the working folder.
var root = func() string {
	for folder, _ := os.Getwd(); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	return ""
}()

// Skip skips a test that cannot run here. With CI=true it fails instead.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI skips no test: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Program finds a program among those that Task installs in .tools, or on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, pattern := range []string{"bin", "*/bin", "*/node_modules/.bin"} {
		found, _ := filepath.Glob(Root(".tools", pattern, name))
		if len(found) > 0 {
			return found[0]
		}
	}
	found, err := exec.LookPath(name)
	if err != nil {
		Skip(t, "%s is not installed; `task test:full` installs it", name)
	}
	return found
}

// NotUnderRace leaves a test to the ordinary run. The race detector, which is run with -short,
// allocates by itself, and makes long loops some fifteen times slower.
func NotUnderRace(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it counts allocations, loops for long or runs the built programs")
	}
}
