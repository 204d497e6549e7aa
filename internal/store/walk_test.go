package store_test

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lakesweep/internal/store"
	"lakesweep/internal/store/storetest"
	"lakesweep/internal/testenv"
)

// tree makes a folder of files, and of links written "name -> target".
func tree(t testing.TB, entries ...string) string {
	dir := t.TempDir()
	for _, entry := range entries {
		name, target, link := strings.Cut(entry, " -> ")
		name = filepath.Join(dir, name)
		if link {
			storetest.NoError(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.Symlink(target, name)))
		} else {
			storetest.NoError(t, put(name, []byte("data")))
		}
	}
	return dir
}

// expectWalk expects these files, with " !REASON" after what cannot be listed.
func expectWalk(t *testing.T, root string, filter store.WalkFilter, want ...string) store.WalkSummary {
	t.Helper()
	var mu sync.Mutex
	var got []string
	visit := func(_ store.Location, listing store.Listing) error {
		mu.Lock()
		defer mu.Unlock()
		for _, file := range listing.Files {
			got = append(got, path.Join(listing.Folder, file.Name))
		}
		for _, file := range listing.Unreadable {
			got = append(got, path.Join(listing.Folder, file.Name)+" !"+string(file.Unreadable.Reason))
		}
		return nil
	}
	survey := testenv.Must(new(store.Stores).Walk(t.Context(), parse(root), filter, visit))
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Errorf("the walk differs (-want +got):\n%s", diff)
	}
	return survey
}

func TestLinksAreFollowedWithoutLooping(t *testing.T) {
	dir := tree(t, "cold/dt=0/a", "lake/dt=1/b", "mount -> lake",
		"lake/dt=0 -> ../cold/dt=0", "lake/dt=1/c -> b", "lake/dt=1/up -> ..", "lake/dt=1/here -> .",
		"cold/dt=0/back -> ../../lake",
		"lake/broken -> nowhere", "lake/self -> self", "lake/.broken -> nowhere")
	survey := expectWalk(t, dir+"/mount", store.WalkFilter{},
		"dt=0/a", "dt=1/b", "dt=1/c", "broken !unreachable", "self !unreachable")
	want := []string{"dt=0/back", "dt=1/here", "dt=1/up"}
	if !slices.Equal(survey.Loops, want) {
		t.Errorf("want the loops %v, got %v", want, survey.Loops)
	}
}

func TestALinkAboveTheLakeDoesNotListItTwice(t *testing.T) {
	dir := tree(t, "lake/a", "other/b", "lake/out -> ..")
	survey := expectWalk(t, dir+"/lake", store.WalkFilter{}, "a", "out/other/b")
	if !slices.Equal(survey.Loops, []string{"out/lake"}) {
		t.Errorf("the loops are %v", survey.Loops)
	}
}

func TestTableFormatsAreKnownAndTheirMetadataIgnored(t *testing.T) {
	dir := tree(t,
		"ice/data/a", "ice/metadata/v1.metadata.json", "ice/metadata/snap-1.avro", "ice/metadata/version-hint.text",
		"hudi/.hoodie/x", "hudi/b",
		"delta/_delta_log/0.json", "delta/deletion_vector_1.bin",
		"db/metadata/c.avro")
	survey := expectWalk(t, dir, store.WalkFilter{}, "ice/data/a", "hudi/b", "db/metadata/c.avro")
	want := map[string]string{"ice": "Iceberg", "hudi": "Hudi", "delta": "Delta"}
	if diff := cmp.Diff(want, survey.Formats); diff != "" || survey.Ignored != 6 {
		t.Errorf("%d ignored, and the formats differ by %s", survey.Ignored, diff)
	}
}

func TestOnlyNamesBelowTheRootAreIgnored(t *testing.T) {
	expectWalk(t, tree(t, ".cache/_lake/a")+"/.cache/_lake", store.WalkFilter{}, "a")
}

func TestExclude(t *testing.T) {
	all := []string{"a/tmp/x", "a/y.csv", "b/a/z", "tmp"}
	dir := tree(t, all...)
	for pattern, want := range map[string][]string{
		"tmp":      {"a/y.csv", "b/a/z"},
		"*.csv":    {"a/tmp/x", "b/a/z", "tmp"},
		"a/":       {"tmp"},
		"./a":      {"b/a/z", "tmp"},
		"a/**":     {"b/a/z", "tmp"},
		"**/a/{z}": {"a/tmp/x", "a/y.csv", "tmp"},
	} {
		globs := store.Globs{pattern}
		expectWalk(t, dir, store.WalkFilter{Exclude: globs}, want...)
		kept := slices.DeleteFunc(slices.Clone(all), globs.Ignores)
		if !slices.Equal(kept, want) {
			t.Errorf("%s: Ignores keeps %v", pattern, kept)
		}
	}
	if (store.Globs{"a["}).Check() == nil {
		t.Error("an open bracket is accepted")
	}
}

func TestACancelledWalkIsNoFinishedOne(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	visit := func(store.Location, store.Listing) error { return nil }
	_, err := new(store.Stores).Walk(ctx, parse(tree(t, "a/b")), store.WalkFilter{}, visit)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAHiddenFolderThatMayBeATableIsNamed(t *testing.T) {
	root := t.TempDir()
	for _, folder := range []string{"_orders", "a/_old", "b/_old", "a/_temporary", "a/.git", "a/_k=1", "_asked"} {
		testenv.Must(0, os.MkdirAll(filepath.Join(root, folder), 0o777))
	}
	filter := store.WalkFilter{Exclude: store.Globs{"_asked"}}
	visit := func(store.Location, store.Listing) error { return nil }
	survey, err := (&store.Stores{}).Walk(t.Context(), testenv.Must(store.Parse(root)), filter, visit)
	if err != nil || !slices.Equal(survey.Hidden, []string{"_orders", "a/_old"}) {
		t.Errorf("got %q, %v", survey.Hidden, err)
	}
}
