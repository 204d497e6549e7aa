package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/source/folder"
	"lakesweep/internal/source/glue/glueapi"
	"lakesweep/internal/source/kinds"
	"lakesweep/internal/store"
)

var errSameLake = badrequest.Errorf("the source and the target are the same lake, which would prove nothing")

// reachSameLake reports whether two names that differ in their settings or links still lead to one
// lake. A name that cannot be opened leads nowhere, which its listing reports.
func (a *app) reachSameLake(ctx context.Context, target, source string) bool {
	if glueapi.IsURL(target) && glueapi.IsURL(source) {
		first, firstErr := openGlueClient(ctx, target)
		second, secondErr := openGlueClient(ctx, source)
		return firstErr == nil && secondErr == nil && first.SameAs(ctx, second)
	}
	first, firstErr := folder.ParseLake(target, kinds.All)
	second, secondErr := folder.ParseLake(source, kinds.All)
	switch {
	case firstErr != nil || secondErr != nil || first.Choice != second.Choice:
		return false
	case first.Root.Scheme == store.Local && second.Root.Scheme == store.Local:
		return onlyLinksTo(first.Root.Path, second.Root.Path) && onlyLinksTo(second.Root.Path, first.Root.Path)
	}
	return first.Root.Path == second.Root.Path && a.stores.SameBucket(ctx, first.Root, second.Root)
}

// mayShareFiles reports whether the lakes are two folders on a system whose versions of files hold their inodes.
func (n namedLakes) mayShareFiles() bool {
	folders := n.folders()
	return len(folders) == 2 && folders[0].Scheme == store.Local && folders[1].Scheme == store.Local &&
		folders[0] != folders[1] && (runtime.GOOS == "linux" || runtime.GOOS == "darwin")
}

// onlyLinksTo reports whether symbolic links make all that is below one path the same as its namesake
// below another. It stops at the first file that is not, so two real lakes cost a few system calls.
func onlyLinksTo(path, other string) bool {
	own, ownErr := filepath.EvalSymlinks(path)
	others, othersErr := filepath.EvalSymlinks(other)
	if ownErr != nil || othersErr != nil {
		return false
	}
	if own == others {
		return true
	}
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(own); err != nil || !info.IsDir() {
		return false
	}
	opened, err := os.Open(own)
	if err != nil {
		return false
	}
	defer opened.Close()
	for found := false; ; found = true {
		names, err := opened.Readdirnames(1)
		if err != nil {
			return found && errors.Is(err, io.EOF)
		}
		// The unresolved paths let the system end a loop of links.
		if !onlyLinksTo(filepath.Join(path, names[0]), filepath.Join(other, names[0])) {
			return false
		}
	}
}
