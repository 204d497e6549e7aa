//go:build linux || darwin

package cli

import (
	"os"
	"path/filepath"
	"testing"

	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
)

func TestLinksDoNotHideALakeComparedWithItself(t *testing.T) {
	source, target := t.TempDir(), t.TempDir()
	data := laketest.Parquet("id int64", 3)
	laketest.Write(t, filepath.Join(source, "linked/d=1/f"), data)
	testenv.NoError(t, os.Symlink(filepath.Join(source, "linked"), filepath.Join(target, "linked")))
	wantExit(t, exitBadRequest, "the same lake", "sweep", target, "--source", source)
	wantExit(t, exitBadRequest, "the same lake", "sweep", source, "--source", target)

	laketest.Write(t, filepath.Join(source, "copied/d=1/f"), data)
	wantExit(t, exitFail, "partition.missing", "sweep", target, "--source", source)
	laketest.Write(t, filepath.Join(target, "copied/d=1/f"), data)
	wantExit(t, exitPass, "themselves: 1 partition in linked.", "sweep", target, "--source", source, "--format", "json")
}
