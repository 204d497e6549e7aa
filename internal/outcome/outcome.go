// Package outcome is what a run comes to: its verdict, counts, findings and cost.
// The JSON keys are an interface: add, never rename.
package outcome

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/profile"
	"lakesweep/internal/verdict"
)

// ReportVersion is the version of the JSON report.
const ReportVersion = 1

// Run is the report of one run.
type Run struct {
	ReportVersion int             `json:"report_version"`
	Verdict       finding.Verdict `json:"verdict"`
	// Coverage is what the verdict rests on, beside the findings.
	Coverage verdict.Coverage `json:"-"`
	// Incomplete says why the run cannot pass, whatever its findings. Decide words it from Coverage.
	Incomplete []string `json:"incomplete,omitempty"`
	// Proof is nil if nothing was judged, and in a run that an earlier release stored.
	Proof *Proof `json:"proof,omitempty"`
	// Limits holds all that qualifies the verdict, beside Incomplete and Scope.
	Limits []Limit `json:"limits,omitempty"`

	RunID    string            `json:"run_id"`
	Version  string            `json:"lakesweep_version"`
	Command  string            `json:"command"`
	Target   string            `json:"target"`
	Source   string            `json:"source,omitempty"`
	Contract string            `json:"contract,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
	Scope    StatedScope       `json:"scope"`
	FailOn   finding.Severity  `json:"fail_on"`
	// FailOnNew means that a failure which the state knew does not change the exit code.
	FailOnNew bool      `json:"fail_on_new,omitempty"`
	Fleet     bool      `json:"fleet,omitempty"`
	StartedAt time.Time `json:"started_at"`
	// ListedAt is when the listing ended. A file that came later is not covered.
	ListedAt time.Time `json:"listed_at,omitzero"`

	Rows       Rows  `json:"rows"`
	SourceRows *Rows `json:"source_rows,omitempty"`
	Files      Files `json:"files"`
	// Tiers counts the files read by each reader of the fallback chain.
	Tiers          Tiers `json:"tiers"`
	PartitionCount int64 `json:"partition_count"`
	TableCount     int64 `json:"table_count"`
	Paths

	// The lists are capped in a report; the counts beside them are not.
	Findings      []finding.Finding `json:"findings"`
	FindingCounts Severities        `json:"finding_counts"`
	// Fixed holds the last run's findings that are gone.
	Fixed             []finding.Finding        `json:"fixed,omitempty"`
	Quarantine        []Quarantined            `json:"quarantine"`
	QuarantineReasons map[profile.Reason]int64 `json:"quarantine_reasons,omitempty"`
	Tables            []Table                  `json:"tables"`

	// Checked says in words what the run looked at, and NotChecked what it could not.
	Checked    []string `json:"checked"`
	NotChecked []Gap    `json:"not_checked,omitempty"`
	Sample     *Sample  `json:"sample,omitempty"`
	// UnusedWaivers describes those that matched nothing. Only a whole, finished sweep can tell.
	UnusedWaivers []string `json:"unused_waivers,omitempty"`
	// Notes are things to know that are neither findings nor gaps.
	Notes []string `json:"notes,omitempty"`
	Cost  Cost     `json:"cost"`

	PolicyDigest string `json:"policy_digest"`
	// FilesDigest is the SHA-256 over every listed file's path, size and version.
	FilesDigest string `json:"files_digest,omitempty"`

	// Details gives the whole of what the lists cap. It may be nil.
	Details Details `json:"-"`
	// ContractLine returns the line of the contract that is nearest to a table's column, or 0. It may be nil.
	ContractLine func(table, column string) int `json:"-"`
	// ProposedMapping is nil unless the run failed or it was asked for, and something seems to have been renamed.
	ProposedMapping *mapping.Mapping `json:"-"`
	// DifferingRows yields rows with their values, if they were asked for. It may be nil.
	DifferingRows iter.Seq2[DifferingRow, error] `json:"-"`
}

// NewRun starts a report. Its id sorts by time, and is safe in a file's name and in a NATS subject.
func NewRun(command, version string, now time.Time) *Run {
	now = now.UTC().Truncate(time.Millisecond)
	return &Run{
		RunID:   fmt.Sprintf("%s-%06x", RunIDPrefix(now), rand.N(1<<24)),
		Command: command, Version: version, StartedAt: now, FailOn: finding.Fail,
		Findings: []finding.Finding{}, Quarantine: []Quarantined{}, Tables: []Table{}, Checked: []string{},
	}
}

// RunIDPrefix returns the start of the id of a run that began at some time.
func RunIDPrefix(at time.Time) string {
	return fmt.Sprintf("%s%03dZ", at.UTC().Format("20060102T150405"), at.Nanosecond()/1e6)
}

// StatedScope is how a run was narrowed.
type StatedScope struct {
	Where      []string `json:"where,omitempty"`
	Exclude    []string `json:"exclude,omitempty"`
	TableDepth *int     `json:"table_depth,omitempty"`
	Manifest   string   `json:"manifest,omitempty"`
	Tables     []string `json:"tables,omitempty"`
	// AsFolders means that no table was read by its log.
	AsFolders bool `json:"as_folders,omitempty"`
	// KeyAliases holds the other names that a mapping gives the keys of Where.
	KeyAliases map[string][]string `json:"key_aliases,omitempty"`
	// LeftOut holds the periods that Where would split, under each side's name of their table.
	LeftOut map[string][]string `json:"left_out,omitempty"`
}

// Files counts both sides' files. Listed is the sum of the next five.
type Files struct {
	Listed      int64 `json:"listed"`
	Read        int64 `json:"read"`
	Cached      int64 `json:"cached"`
	Carried     int64 `json:"carried"`
	Quarantined int64 `json:"quarantined"`
	Pending     int64 `json:"pending"`
	Ignored     int64 `json:"ignored"`
}

// Judged counts the files that have a profile.
func (f Files) Judged() int64 { return f.Read + f.Cached + f.Carried }

// Tiers counts files by the reader that understood them.
type Tiers struct {
	Native int64 `json:"native"`
	DuckDB int64 `json:"duckdb"`
	Arrow  int64 `json:"arrow"`
}

// Add counts files that one reader understood.
func (t *Tiers) Add(tier profile.Tier, files int64) {
	switch tier {
	case profile.DuckDB:
		t.DuckDB += files
	case profile.Arrow:
		t.Arrow += files
	default:
		t.Native += files
	}
}

// Paths counts the JSON paths that drifted.
type Paths struct {
	RequiredAdded   int64 `json:"required_paths_added"`
	RequiredDropped int64 `json:"required_paths_dropped"`
	Retyped         int64 `json:"retyped_paths"`
}

// Severities counts findings.
type Severities struct {
	Fail int64 `json:"fail"`
	Warn int64 `json:"warn"`
	Info int64 `json:"info"`
}

// Table sums up one table of the target, or one that only the source has.
type Table struct {
	Name string `json:"name"`
	// Format and Version are set for a table that was read by its log.
	Format     string `json:"format,omitempty"`
	Version    string `json:"version,omitempty"`
	Partitions int64  `json:"partitions"`
	Rows       Rows   `json:"rows"`
	// SourceRows is set in a cutover, and SourceName if the source calls the table otherwise.
	SourceRows *Rows  `json:"source_rows,omitempty"`
	SourceName string `json:"source_name,omitempty"`
	// UnreadFiles counts the files, of both sides, whose rows are missing from those counts.
	UnreadFiles int64 `json:"unread_files,omitempty"`
	// Proved holds the aspects that were proved for all of its rows, and ProvedInPart
	// those that were too, but not in all of its columns.
	Proved       []finding.Aspect `json:"proved,omitempty"`
	ProvedInPart []finding.Aspect `json:"proved_in_part,omitempty"`
	// Files counts the files judged, and FailingFiles those with a failing finding.
	Files        int64 `json:"files"`
	FailingFiles int64 `json:"failing_files"`
	Paths
}

// Side says which lake of a cutover a path is in.
type Side string

// The sides. A lake alone is a target.
const (
	Target Side = "target"
	Source Side = "source"
)

// SideOf names the source or the target.
func SideOf(source bool) Side {
	if source {
		return Source
	}
	return Target
}

// Quarantined is a file, or a folder, that could not be read.
type Quarantined struct {
	Path    string         `json:"path"`
	Side    Side           `json:"side"`
	Reason  profile.Reason `json:"reason"`
	Message string         `json:"message"`
}

// Gap is something that went unchecked, and how often.
type Gap struct {
	finding.Gap
	Table string `json:"table"`
	Count int64  `json:"count"`
}

// Sample says what reading only part of some text files buys.
type Sample struct {
	// Size is the documents or lines read from each file.
	Size int `json:"size"`
	// Files counts the files that were longer than that.
	Files int64 `json:"files"`
	// Rarest is the share of documents that a path needs to be seen 95% of the time.
	Rarest float64 `json:"rarest"`
}

// Cost is what a run took.
type Cost struct {
	Seconds float64 `json:"seconds"`
	Lists   int64   `json:"list_requests"`
	Reads   int64   `json:"read_requests"`
	Bytes   int64   `json:"bytes_read"`
}

// Difference is a partition that is no longer as a run listed it.
type Difference struct {
	Side Side   `json:"side"`
	Path string `json:"path"`
	// Change is "new", "gone" or "changed".
	Change string `json:"change"`
}
