package judge_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"lakesweep/internal/finding"
	"lakesweep/internal/shape"
	"lakesweep/internal/source/delta/deltatest"
	"lakesweep/internal/source/glue"
	"lakesweep/internal/source/glue/gluefake"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/sweep/sweeptest"
	"lakesweep/internal/testenv"
)

// step is one line of a case: "KEYWORD: VALUE", or a line that writes files.
type step struct {
	keyword, value string
	// paths is empty unless the step writes files. The keyword then says how to read the value.
	paths []string
	// count is the number of rows or lines in each file.
	count int
}

func parseStep(line string) step {
	subject, value, isText := strings.Cut(line, " = ")
	if !isText {
		subject, value, _ = strings.Cut(line, ": ")
	}
	if !strings.Contains(subject, "/") {
		return step{keyword: subject, value: value}
	}
	words := strings.Fields(subject)
	s := step{keyword: "columns", value: value, paths: strings.Split(words[0], ","), count: 3}
	if isText {
		s.keyword, s.count = "text", 1
	}
	for _, word := range words[1:] {
		if count, err := strconv.Atoi(word); err == nil {
			s.count = count
		} else {
			s.keyword = word
		}
	}
	return s
}

// settings returns the step's part of ruleCase.settings.
func (s step) settings() []string {
	switch s.keyword {
	case "policy", "where", "depth", "exclude", "check", "reader", "tables", "command":
		return []string{s.keyword + ": " + s.value}
	case "sweep":
		return []string{"a state"}
	case "glue table":
		return []string{"a catalog"}
	}
	var settings []string
	for _, file := range s.paths {
		if strings.HasPrefix(file, "source/") {
			settings = append(settings, "a source")
		}
		if path.Ext(file) != "" {
			settings = append(settings, path.Ext(file)+" files")
		}
	}
	return settings
}

// scenario is the lake, the catalog and the flags that a case's steps have set up so far.
type scenario struct {
	t       *testing.T
	rig     *sweeptest.Rig
	flags   []sweeptest.Option
	catalog gluefake.Catalog
	delta   *deltatest.Table
}

func newScenario(t *testing.T) *scenario { return &scenario{t: t, rig: sweeptest.New(t)} }

func (s *scenario) addFlag(flag sweeptest.Option) { s.flags = append(s.flags, flag) }

func (s *scenario) apply(step step) {
	if len(step.paths) > 0 {
		s.writeFiles(step)
		return
	}
	switch step.keyword {
	case "policy":
		s.addFlag(sweeptest.WithPolicy(step.value))
	case "where":
		s.addFlag(sweeptest.Where(step.value))
	case "exclude":
		s.addFlag(sweeptest.Exclude(step.value))
	case "check":
		s.addFlag(sweeptest.WithChecks(step.value))
	case "reader":
		s.addFlag(sweeptest.WithReaders(strings.Split(step.value, ",")...))
	case "depth":
		s.addFlag(func(sweep *sweeptest.Sweep) { sweep.Scope.TableDepth = testenv.Must(strconv.Atoi(step.value)) })
	case "command":
		if step.value != "catalog" {
			s.t.Fatalf("unknown command %q", step.value)
		}
		s.addFlag(func(sweep *sweeptest.Sweep) { sweep.Purpose = request.AuditCatalog })
	case "sweep":
		s.sweepEarlierNight()
	case "wait":
		s.rig.Wait(testenv.Must(time.ParseDuration(step.value)))
	case "delete":
		s.rig.Delete(step.value)
	case "delta":
		folder, columns, _ := strings.Cut(step.value, " with ")
		s.createDelta(folder, columns)
	case "commit":
		s.commitDelta(step.value)
	case "tables":
		s.addFlag(sweeptest.AsFolders)
	case "duckdb sees":
		s.installDuckDB(step.value)
	case "glue table":
		s.putTable(step.value)
	case "glue crawler":
		s.catalog.Crawlers = append(s.catalog.Crawlers, decodeYAML[gluefake.Crawler](s.t, step.value))
	case "glue schema":
		s.catalog.Schemas = append(s.catalog.Schemas, decodeYAML[gluefake.Schema](s.t, step.value))
	case "glue unused versions":
		versions := make([]string, testenv.Must(strconv.Atoi(step.value)))
		s.catalog.Schemas = append(s.catalog.Schemas, gluefake.Schema{Name: "unused", Versions: versions})
	default:
		s.t.Fatalf("unknown step %q", step.keyword)
	}
}

func (s *scenario) writeFiles(step step) {
	data := fileOf(s.t, step)
	for _, file := range step.paths {
		s.rig.Put(file, data)
		if strings.HasPrefix(file, "source/") {
			s.addFlag(sweeptest.Cutover)
		}
	}
}

// sweepEarlierNight records the lake as it stands, for the later sweeps to be compared with.
func (s *scenario) sweepEarlierNight() {
	s.addFlag(sweeptest.Stateful)
	if run := s.rig.Sweep(s.options()...); run.Verdict != finding.Passed {
		s.t.Fatalf("an earlier night gave %q, %q", sweeptest.Gist(run), run.Incomplete)
	}
}

// options returns the flags for the next sweep. If the case has a catalog, that is the target.
func (s *scenario) options() []sweeptest.Option {
	if len(s.catalog.Tables) == 0 {
		return s.flags
	}
	server := &gluefake.Server{Catalog: s.catalog}
	client := server.Client(s.t)
	return append(slices.Clone(s.flags), func(sweep *sweeptest.Sweep) {
		if sweep.Purpose == request.AuditCatalog {
			sweep.Target = glue.NewCatalogOnly(client, false)
		} else {
			sweep.Target = glue.NewLister(client, s.rig.Stores, sweep.Scope)
		}
	})
}

func (s *scenario) putTable(text string) {
	table := decodeYAML[gluefake.Table](s.t, text)
	table.Format = cmp.Or(table.Format, shape.Parquet)
	table.Location = "s3://bucket/target/" + table.Name + "/"
	s.catalog.Tables = append(s.catalog.Tables, table)
}

// decodeYAML goes through JSON, which matches field names in any case and fills embedded structs.
func decodeYAML[T any](t *testing.T, text string) (result T) {
	var tree any
	if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(testenv.Must(json.Marshal(tree))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&result); err != nil {
		t.Fatal(err)
	}
	return result
}

// installDuckDB puts a script on PATH that describes every file as having one column, given as
// "NAME TYPE". The tests of package askduckdb ask the real program.
func (s *scenario) installDuckDB(column string) {
	name, duckDBType, _ := strings.Cut(column, " ")
	script := fmt.Sprintf("#!/bin/sh\necho '[{\"column_name\": %q, \"column_type\": %q}]'\n", name, duckDBType)
	folder := s.t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "duckdb"), []byte(script), 0o700); err != nil {
		s.t.Fatal(err)
	}
	s.t.Setenv("PATH", folder)
}
