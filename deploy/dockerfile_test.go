//go:build full

package deploy

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/testenv"
)

const (
	releaseFlags = "cmd/release-flags.txt"
	// mostBytes is far exceeded as soon as the linker has to keep unused methods.
	// It allows for .ci/run, whose unoptimised libraries add 5 MB.
	mostBytes = 75_000_000
)

// There is no container engine here, so this runs the Dockerfile's build command on the files that it copies.
func TestDockerfileBuildsBothPrograms(t *testing.T) {
	dockerfile := read("../Dockerfile")
	dir := t.TempDir()
	image := captures(t, `golang:([\d.]+)`, dockerfile)[0]
	if !strings.Contains(read("../go.mod"), "\ngo "+image+".") {
		t.Errorf("go.mod asks for another Go than %s", image)
	}
	ignored := strings.Fields(read("../.dockerignore"))
	for _, line := range captures(t, `(?m)^COPY (\w.*) \S+$`, dockerfile) {
		for _, source := range strings.Fields(line) {
			if !slices.Contains(ignored, "!"+source) {
				t.Errorf(".dockerignore hides %s", source)
			}
			copyContext(t, dir, source, ignored)
		}
	}

	// With these two flags, Go would compile every dependency again. Neither changes a stripped program's size by much.
	cheaper := strings.NewReplacer("-trimpath\n", "", "-gcflags=all=-dwarf=false\n", "")
	flags := cheaper.Replace(read("../" + releaseFlags))
	testenv.NoError(t, os.WriteFile(filepath.Join(dir, releaseFlags), []byte(flags), 0o600))
	line := strings.ReplaceAll(captures(t, `(echo .*\n.*go build .*)`, dockerfile)[0], "/out/", "out/")
	build := exec.Command(testenv.Program(t, "sh"), "-c", line)
	build.Dir, build.Env = dir, append(os.Environ(), "VERSION=9.8.7")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, program := range []string{"coordinator", "worker"} {
		output, err := exec.Command(filepath.Join(dir, "out", program), "--version").Output()
		if err != nil || !strings.Contains(string(output), "9.8.7") {
			t.Errorf("%s --version: %s, %v", program, output, err)
		}
		size := testenv.Must(os.Stat(filepath.Join(dir, "out", program))).Size()
		if size > mostBytes {
			t.Errorf("%s takes %d bytes: see \"A light build\" in docs/architecture.md", program, size)
		}
	}
}

// copyContext copies a file or folder of the repository, without what .dockerignore leaves out.
func copyContext(t *testing.T, dir, source string, ignored []string) {
	testenv.NoError(t, fs.WalkDir(os.DirFS(".."), source, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := slices.ContainsFunc(ignored, func(pattern string) bool {
			matched, _ := path.Match(pattern, "**/"+entry.Name())
			return matched
		})
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden:
			return nil
		case entry.IsDir():
			return os.Mkdir(filepath.Join(dir, name), 0o700)
		}
		return os.WriteFile(filepath.Join(dir, name), []byte(read("../"+name)), 0o600)
	}))
}
