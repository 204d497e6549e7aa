package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/testenv"
)

// heavy holds what no release may import, by the start of its path, with the reason.
var heavy = map[string]string{
	"cloud.google.com/go/storage": "it brings gRPC's control plane",
	"gocloud.dev/blob/gcsblob":    "it brings gRPC's control plane",
	"google.golang.org/grpc/xds":  "nothing calls gRPC",
	"github.com/envoyproxy/":      "nothing calls gRPC",
	"golang.org/x/net/trace":      "it runs a template, so the linker keeps every method",
	"github.com/goccy/go-json":    "the standard library's JSON is there already",
	"lakesweep/internal/testenv":  "it is for tests",
}

// templateImporters import the standard library's templates, but no program reaches code of theirs that runs one.
var templateImporters = []string{
	"html/template", "net/rpc", "github.com/spf13/cobra", "github.com/DataDog/datadog-agent/pkg/template/",
}

func TestAReleaseImportsNothingHeavy(t *testing.T) {
	flags := testenv.Must(os.ReadFile(testenv.Root(releaseFlags)))
	tags := regexp.MustCompile(`-tags=\S+`).FindString(string(flags))
	list := exec.Command("go", "list", tags, "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...")
	list.Dir, list.Stderr = testenv.Root(), os.Stderr
	packages := string(testenv.Must(list.Output()))
	if !strings.Contains(packages, "\nlakesweep/internal/report ") {
		t.Fatalf("the list lacks the programs' own packages:\n%s", packages)
	}
	for line := range strings.Lines(packages) {
		importer, imports, _ := strings.Cut(line, " ")
		for prefix, why := range heavy {
			if strings.Contains(" "+imports, " "+prefix) {
				t.Errorf("%s imports %s: %s", importer, prefix, why)
			}
		}
		known := slices.ContainsFunc(templateImporters, func(p string) bool { return strings.HasPrefix(importer, p) })
		for _, name := range []string{"text/template", "html/template"} {
			if !known && slices.Contains(strings.Fields(imports), name) {
				t.Errorf("%s imports %s: if it runs one, the linker keeps every method", importer, name)
			}
		}
	}
}
