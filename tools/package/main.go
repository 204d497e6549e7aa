// Command package builds the release archives into dist/. Run it at the repository's root.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const dist = "dist"

// manual lists what each archive holds besides the programs. The docs link to the two folders of deploy/.
var manual = []string{"README.md", "docs", "deploy/github", "deploy/k8s", "deploy/prometheus"}

var (
	versionPattern  = regexp.MustCompile(`^[\w.+-]+$`)
	platformPattern = regexp.MustCompile(`^\w+/\w+$`)
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: package VERSION OS/ARCH...")
	}
	if err := release(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func release(version string, platforms []string) error {
	if !versionPattern.MatchString(version) {
		return fmt.Errorf("the version %q cannot be part of a file's name", version)
	}
	for _, platform := range platforms {
		if !platformPattern.MatchString(platform) {
			return fmt.Errorf("the platform %q is not OS/ARCH, such as linux/amd64", platform)
		}
	}
	pages, err := collect(os.DirFS("."), 0o644, manual...)
	if err != nil {
		return err
	}
	// Archives of earlier runs are removed, because the new SHA256SUMS would not list them.
	if err := errors.Join(os.RemoveAll(dist), os.Mkdir(dist, 0o777)); err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		programs, err := build(version, system, arch)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		folder := strings.Join([]string{"lakesweep", version, system, arch}, "_")
		name, archive, err := pack(system, folder, append(programs, pages...))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dist, name), archive, 0o666); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Printf("%s, %.1f MB", filepath.Join(dist, name), float64(len(archive))/1e6)
	}
	return os.WriteFile(filepath.Join(dist, "SHA256SUMS"), checksums, 0o666)
}

// releaseFlags holds flags of go build, one on each line. docs/architecture.md explains them.
const releaseFlags = "cmd/release-flags.txt"

func isLineEnd(c rune) bool { return c == '\n' || c == '\r' }

// build links both programs as the Dockerfile does.
func build(version, system, arch string) ([]member, error) {
	folder, err := os.MkdirTemp("", "lakesweep-package-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	flags, err := os.ReadFile(releaseFlags)
	if err != nil {
		return nil, err
	}
	command := exec.Command("go", "build", "-o", folder, "-ldflags=-s -w -X lakesweep/internal/cli.version="+version)
	command.Args = append(command.Args, strings.FieldsFunc(string(flags), isLineEnd)...)
	command.Args = append(command.Args, "./cmd/coordinator", "./cmd/worker")
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}
	return collect(os.DirFS(folder), 0o755, ".")
}
