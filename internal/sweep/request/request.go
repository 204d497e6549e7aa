// Package request is what a sweep is asked to do. Every step reads it, and none changes it.
package request

import (
	"lakesweep/internal/check"
	"lakesweep/internal/contract"
	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/reader"
	"lakesweep/internal/rules"
	"lakesweep/internal/source"
)

// Purpose is what a sweep is for.
type Purpose uint8

// The purposes.
const (
	// Judge applies the rules.
	Judge Purpose = iota
	// Warm fills the cache, and judges nothing.
	Warm
	// Describe reads the lake to show it or to draft its contract, and judges nothing.
	Describe
	// AuditCatalog applies the rules of a catalog, and reads no file.
	AuditCatalog
)

// Request is one sweep. Target and Policy are needed.
type Request struct {
	Purpose Purpose
	// Heading is the part of the report that is known at the start: the run's id,
	// its lakes, its scope and its labels.
	Heading outcome.Run

	// Source is nil, unless the sweep is a cutover.
	Target, Source source.Source
	// VersionsIdentifyFiles means that a file of the target with a source file's version is that very file.
	VersionsIdentifyFiles bool
	// Contract is nil, unless the lake is held to one.
	Contract *contract.Contract
	Scope    source.Scope
	Policy   *policy.Policy
	// ImpliedTables are the globs of the scope that a mapping added. They need not match a table.
	ImpliedTables []string

	Checks               check.Set
	Columns, JSONColumns []string
	// Readers are the engines that findings about columns and types speak of.
	Readers reader.Set
	// Incremental takes unchanged partitions from the state, in place of reading them.
	Incremental bool
	// CountAll asks for the rows of every file, which otherwise only a cutover needs.
	CountAll bool
	// ProposeWaivers records which partitions each finding covers, so that
	// --out FILE.yaml can waive just those.
	ProposeWaivers bool
	// FetchRows asks for the rows that differ, for --out FILE.parquet.
	FetchRows bool
}

// IsCutover reports whether the target is held to a source.
func (r *Request) IsCutover() bool { return r.Source != nil }

// CountsRows reports whether files that state no count are read whole for one. Warming does that for a later cutover.
func (r *Request) CountsRows() bool {
	return r.CountAll || (r.IsCutover() || r.Purpose == Warm) && r.Policy.Rules[finding.PartitionRows] != finding.Off
}

// WatchesCritical reports whether the run holds the values of critical columns to their history.
func (r *Request) WatchesCritical() bool {
	return len(r.Policy.Critical) > 0 && r.Purpose == Judge && !r.IsCutover() && r.Contract == nil
}

// Narrowed reports whether the run lists only some of the lake's partitions.
func (r *Request) Narrowed() bool { return len(r.Scope.Where) > 0 || r.Heading.Scope.Manifest != "" }

// WholeLake reports whether nothing was left out of the run, not even by --exclude or --table.
func (r *Request) WholeLake() bool {
	return !r.Narrowed() && len(r.Scope.Exclude) == 0 && len(r.Scope.Tables) == 0
}

// Catalog returns the catalog whose rules this run applies, or nil.
func (r *Request) Catalog() source.Catalog {
	if r.Purpose != Judge && r.Purpose != AuditCatalog {
		return nil
	}
	catalog, _ := r.Target.(source.Catalog)
	return catalog
}

// Settings returns what the rules need to know of the request.
func (r *Request) Settings() rules.Settings {
	observe := profile.Request{Sample: r.Policy.Sample, CSV: r.Policy.CSV, Count: r.CountsRows() || r.Checks.ReadRows()}
	observe.Columns = r.Policy.Mapping.Spellings(r.Columns)
	observe.JSONColumns = r.Policy.Mapping.Spellings(r.JSONColumns)
	r.Checks.AddTo(&observe)
	return rules.Settings{Tolerance: r.Policy.Tolerance, Request: observe}
}

// Job returns what workers are to observe in each file.
func (r *Request) Job() protocol.Job {
	observe := r.Settings().Request
	if r.Contract != nil && r.Contract.NeedsStats() {
		observe.Stats = true
	}
	if r.WatchesCritical() {
		check.ForCritical().AddTo(&observe)
	}
	return protocol.Job{Request: observe, Tolerance: r.Policy.Tolerance}
}
