package sweeptest

import (
	"context"
	"path"
	"slices"

	"lakesweep/internal/check"
	"lakesweep/internal/contract"
	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/reader"
	"lakesweep/internal/source"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/testenv"
)

// Sweep is a sweep that is about to run.
type Sweep struct {
	request.Request
	sweep.Services
	Rig     *Rig
	Context context.Context
	// onlyFiles names the files that a manifest would, unless it is nil.
	onlyFiles     []string
	beforeListing func()
}

// Option changes a sweep before it runs, as a flag does.
type Option func(*Sweep)

// Alone changes nothing.
func Alone(*Sweep) {}

// Cutover is --source source.
func Cutover(s *Sweep) { s.Heading.Source = "source" }

// Incremental is --incremental.
func Incremental(s *Sweep) { s.Incremental = true }

// Stateful is --state state.
func Stateful(s *Sweep) { StateIn("state")(s) }

// StateIn is --state.
func StateIn(folder string) Option {
	return func(s *Sweep) { s.State = testenv.Must(state.Open(s.Context, s.Rig.Stores, At(folder))) }
}

// WithPolicy is --policy, given the file's text.
func WithPolicy(text string) Option {
	return func(s *Sweep) {
		s.Policy = testenv.Must(policy.Parse([]byte(text), s.Heading.StartedAt))
		s.Heading.PolicyDigest = s.Policy.Digest
	}
}

// WithChecks is --check.
func WithChecks(names ...string) Option {
	return func(s *Sweep) { s.Checks = check.Named(names...) }
}

// WithReaders is --reader.
func WithReaders(names ...string) Option {
	return func(s *Sweep) { s.Readers = reader.Named(names...) }
}

// Where is --where.
func Where(text string) Option {
	return func(s *Sweep) {
		s.Scope.Where = append(s.Scope.Where, testenv.Must(partition.ParseWhere(text, s.Heading.StartedAt))...)
		s.Heading.Scope.Where = append(s.Heading.Scope.Where, text)
	}
}

// AsFolders is --as-folders.
func AsFolders(s *Sweep) { s.Scope.AsFolders, s.Heading.Scope.AsFolders = true, true }

// Exclude is --exclude.
func Exclude(globs ...string) Option {
	return func(s *Sweep) { s.Scope.Exclude, s.Heading.Scope.Exclude = globs, globs }
}

// Tables is --table.
func Tables(globs ...string) Option {
	return func(s *Sweep) { s.Scope.Tables, s.Heading.Scope.Tables = globs, globs }
}

// FailOnNew is --fail-on new.
func FailOnNew(s *Sweep) { s.Heading.FailOnNew = true }

// Only is a --manifest that names these files.
func Only(files ...string) Option {
	return func(s *Sweep) { s.onlyFiles, s.Heading.Scope.Manifest = files, "list" }
}

type chosenFiles struct {
	source.Source
	paths []string
}

func (c chosenFiles) List(ctx context.Context, emit func(source.Piece) error) (source.Survey, error) {
	survey, err := c.Source.List(ctx, func(piece source.Piece) error {
		piece.Partial = true
		piece.Files = slices.DeleteFunc(piece.Files, func(file profile.DataFile) bool {
			return !slices.Contains(c.paths, path.Join(piece.Path, file.Name))
		})
		return emit(piece)
	})
	survey.Selective = true
	return survey, err
}

// FailOnWarn is --fail-on warn.
func FailOnWarn(s *Sweep) { s.Heading.FailOn = finding.Warn }

// ProposingWaivers is --out FILE.yaml.
func ProposingWaivers(s *Sweep) { s.ProposeWaivers = true }

// Overlapping runs something after the sweep has read its state, and before it lists its lake.
func Overlapping(meanwhile func()) Option {
	return func(s *Sweep) { s.beforeListing = meanwhile }
}

type delayedSource struct {
	source.Source
	before func()
}

func (d delayedSource) List(ctx context.Context, emit func(source.Piece) error) (source.Survey, error) {
	d.before()
	return d.Source.List(ctx, emit)
}

// WithContract is --contract, given the `schema` of an ODCS contract.
func WithContract(schema string) Option {
	const head = "{apiVersion: v3.1.0, kind: DataContract, id: c, version: 1.0.0, status: active, schema: "
	return func(s *Sweep) {
		s.Contract = testenv.Must(contract.Parse([]byte(head + schema + "}")))
		s.Heading.Contract = "contract.yaml"
	}
}
