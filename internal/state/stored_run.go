package state

import (
	"encoding/json"
	"errors"
	"time"

	"lakesweep/internal/outcome"
	"lakesweep/internal/profile"
)

// storedRun is the record of runs/, as JSON. Keys may be added, but never renamed.
// A field of outcome.Run is stored only if it is copied here.
type storedRun struct {
	FormatVersion int      `json:"format_version"`
	ReportVersion int      `json:"report_version"`
	Verdict       string   `json:"verdict"`
	Incomplete    []string `json:"incomplete,omitempty"`

	Proof  *storedProof  `json:"proof,omitempty"`
	Limits []storedLimit `json:"limits,omitempty"`

	RunID     string            `json:"run_id"`
	Version   string            `json:"lakesweep_version"`
	Command   string            `json:"command"`
	Target    string            `json:"target"`
	Source    string            `json:"source,omitempty"`
	Contract  string            `json:"contract,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Scope     storedScope       `json:"scope"`
	FailOn    string            `json:"fail_on"`
	FailOnNew bool              `json:"fail_on_new,omitempty"`
	Fleet     bool              `json:"fleet,omitempty"`
	StartedAt time.Time         `json:"started_at"`
	ListedAt  time.Time         `json:"listed_at,omitzero"`

	Rows           storedRows  `json:"rows"`
	SourceRows     *storedRows `json:"source_rows,omitempty"`
	Files          storedFiles `json:"files"`
	Tiers          storedTiers `json:"tiers"`
	PartitionCount int64       `json:"partition_count"`
	TableCount     int64       `json:"table_count"`
	storedPaths

	// Findings and Quarantine are always null, since those lists have folders of their own.
	Findings          *struct{}           `json:"findings"`
	FindingCounts     storedSeverities    `json:"finding_counts"`
	Quarantine        *struct{}           `json:"quarantine"`
	QuarantineReasons map[string]int64    `json:"quarantine_reasons,omitempty"`
	Tables            []storedTableCounts `json:"tables"`

	Checked       []string      `json:"checked"`
	Sample        *storedSample `json:"sample,omitempty"`
	Notes         []string      `json:"notes,omitempty"`
	UnusedWaivers []string      `json:"unused_waivers,omitempty"`
	Cost          storedCost    `json:"cost"`
	PolicyDigest  string        `json:"policy_digest"`
	FilesDigest   string        `json:"files_digest,omitempty"`

	Follows    []string `json:"follows,omitempty"`
	NotStarted bool     `json:"not_started,omitempty"`
}

// Most of the parts below are converted whole, so a change to the report's types
// stops this package from compiling, instead of changing what is stored.

type storedScope struct {
	Where      []string            `json:"where,omitempty"`
	Exclude    []string            `json:"exclude,omitempty"`
	TableDepth *int                `json:"table_depth,omitempty"`
	Manifest   string              `json:"manifest,omitempty"`
	Tables     []string            `json:"tables,omitempty"`
	AsFolders  bool                `json:"as_folders,omitempty"`
	KeyAliases map[string][]string `json:"key_aliases,omitempty"`
	LeftOut    map[string][]string `json:"left_out,omitempty"`
}

type storedFiles struct {
	Listed      int64 `json:"listed"`
	Read        int64 `json:"read"`
	Cached      int64 `json:"cached"`
	Carried     int64 `json:"carried"`
	Quarantined int64 `json:"quarantined"`
	Pending     int64 `json:"pending"`
	Ignored     int64 `json:"ignored"`
}

type storedTiers struct {
	Native int64 `json:"native"`
	DuckDB int64 `json:"duckdb"`
	Arrow  int64 `json:"arrow"`
}

type storedPaths struct {
	RequiredAdded   int64 `json:"required_paths_added"`
	RequiredDropped int64 `json:"required_paths_dropped"`
	Retyped         int64 `json:"retyped_paths"`
}

type storedSeverities struct {
	Fail int64 `json:"fail"`
	Warn int64 `json:"warn"`
	Info int64 `json:"info"`
}

type storedTableCounts struct {
	Name         string     `json:"name"`
	Format       string     `json:"format,omitempty"`
	Version      string     `json:"version,omitempty"`
	Partitions   int64      `json:"partitions"`
	Rows         storedRows `json:"rows"`
	Files        int64      `json:"files"`
	FailingFiles int64      `json:"failing_files"`
	storedPaths
	// SourceRows is absent outside a cutover, and -1 if it is unknown.
	SourceRows   *int64   `json:"source_rows,omitempty"`
	SourceName   string   `json:"source_name,omitempty"`
	UnreadFiles  int64    `json:"unread_files,omitempty"`
	Proved       []string `json:"proved,omitempty"`
	ProvedInPart []string `json:"proved_in_part,omitempty"`
}

type storedSample struct {
	Size   int     `json:"size"`
	Files  int64   `json:"files"`
	Rarest float64 `json:"rarest"`
}

type storedCost struct {
	Seconds float64 `json:"seconds"`
	Lists   int64   `json:"list_requests"`
	Reads   int64   `json:"read_requests"`
	Bytes   int64   `json:"bytes_read"`
}

// storedRows is a count of rows, or null if some file's rows were not counted.
type storedRows *int64

func storeRows(rows outcome.Rows) storedRows {
	if !rows.Known() {
		return nil
	}
	return new(int64(rows))
}

func restoreRows(rows storedRows) outcome.Rows {
	if rows == nil {
		return profile.UnknownRows
	}
	return outcome.Rows(*rows)
}

func encodeRun(run *outcome.Run, lineage Lineage) ([]byte, error) {
	stored := storedRun{
		FormatVersion:     FormatVersion,
		ReportVersion:     run.ReportVersion,
		Verdict:           run.Verdict.String(),
		Incomplete:        run.Incomplete,
		Proof:             storeProof(run.Proof),
		Limits:            convertAll(run.Limits, storeLimit),
		RunID:             run.RunID,
		Version:           run.Version,
		Command:           run.Command,
		Target:            run.Target,
		Source:            run.Source,
		Contract:          run.Contract,
		Labels:            run.Labels,
		Scope:             storedScope(run.Scope),
		FailOn:            run.FailOn.String(),
		Fleet:             run.Fleet,
		StartedAt:         run.StartedAt,
		ListedAt:          run.ListedAt,
		Rows:              storeRows(run.Rows),
		Files:             storedFiles(run.Files),
		Tiers:             storedTiers(run.Tiers),
		PartitionCount:    run.PartitionCount,
		TableCount:        run.TableCount,
		storedPaths:       storedPaths(run.Paths),
		FindingCounts:     storedSeverities(run.FindingCounts),
		QuarantineReasons: convertKeys[string](run.QuarantineReasons),
		Tables:            convertAll(run.Tables, storeTableCounts),
		Checked:           run.Checked,
		Sample:            (*storedSample)(run.Sample),
		Notes:             run.Notes,
		UnusedWaivers:     run.UnusedWaivers,
		FailOnNew:         run.FailOnNew,
		Cost:              storedCost(run.Cost),
		PolicyDigest:      run.PolicyDigest,
		FilesDigest:       run.FilesDigest,
		Follows:           lineage.Follows,
		NotStarted:        lineage.NotStarted,
	}
	if run.SourceRows != nil {
		stored.SourceRows = new(storeRows(*run.SourceRows))
	}
	return json.Marshal(stored)
}

func decodeRun(record []byte) (*Run, error) {
	// The version is read by itself first, since a later format may give other keys other types.
	var version struct {
		Number int `json:"format_version"`
	}
	if err := json.Unmarshal(record, &version); err == nil && version.Number > FormatVersion {
		return nil, ErrNewer
	}
	var stored storedRun
	if err := json.Unmarshal(record, &stored); err != nil {
		return nil, err
	}
	run := outcome.Run{
		ReportVersion:     stored.ReportVersion,
		Incomplete:        stored.Incomplete,
		Proof:             restoreProof(stored.Proof),
		Limits:            convertAll(stored.Limits, restoreLimit),
		RunID:             stored.RunID,
		Version:           stored.Version,
		Command:           stored.Command,
		Target:            stored.Target,
		Source:            stored.Source,
		Contract:          stored.Contract,
		Labels:            stored.Labels,
		Scope:             outcome.StatedScope(stored.Scope),
		Fleet:             stored.Fleet,
		StartedAt:         stored.StartedAt,
		ListedAt:          stored.ListedAt,
		Rows:              restoreRows(stored.Rows),
		Files:             outcome.Files(stored.Files),
		Tiers:             outcome.Tiers(stored.Tiers),
		PartitionCount:    stored.PartitionCount,
		TableCount:        stored.TableCount,
		Paths:             outcome.Paths(stored.storedPaths),
		FindingCounts:     outcome.Severities(stored.FindingCounts),
		QuarantineReasons: convertKeys[profile.Reason](stored.QuarantineReasons),
		Tables:            convertAll(stored.Tables, restoreTableCounts),
		Checked:           stored.Checked,
		Sample:            (*outcome.Sample)(stored.Sample),
		Notes:             stored.Notes,
		UnusedWaivers:     stored.UnusedWaivers,
		FailOnNew:         stored.FailOnNew,
		Cost:              outcome.Cost(stored.Cost),
		PolicyDigest:      stored.PolicyDigest,
		FilesDigest:       stored.FilesDigest,
	}
	if stored.SourceRows != nil {
		run.SourceRows = new(restoreRows(*stored.SourceRows))
	}
	err := errors.Join(
		run.Verdict.UnmarshalText([]byte(stored.Verdict)),
		run.FailOn.UnmarshalText([]byte(stored.FailOn)),
	)
	lineage := Lineage{Follows: stored.Follows, NotStarted: stored.NotStarted}
	return &Run{FormatVersion: stored.FormatVersion, Run: run, Lineage: lineage}, err
}

func storeTableCounts(table outcome.Table) storedTableCounts {
	return storedTableCounts{
		Name:         table.Name,
		Format:       table.Format,
		Version:      table.Version,
		Partitions:   table.Partitions,
		Rows:         storeRows(table.Rows),
		Files:        table.Files,
		FailingFiles: table.FailingFiles,
		storedPaths:  storedPaths(table.Paths),
		SourceRows:   (*int64)(table.SourceRows),
		SourceName:   table.SourceName,
		UnreadFiles:  table.UnreadFiles,
		Proved:       convertAll(table.Proved, storeAspect),
		ProvedInPart: convertAll(table.ProvedInPart, storeAspect),
	}
}

func restoreTableCounts(stored storedTableCounts) outcome.Table {
	return outcome.Table{
		Name:         stored.Name,
		Format:       stored.Format,
		Version:      stored.Version,
		Partitions:   stored.Partitions,
		Rows:         restoreRows(stored.Rows),
		Files:        stored.Files,
		FailingFiles: stored.FailingFiles,
		SourceRows:   (*outcome.Rows)(stored.SourceRows),
		SourceName:   stored.SourceName,
		UnreadFiles:  stored.UnreadFiles,
		Proved:       convertAll(stored.Proved, restoreAspect),
		ProvedInPart: convertAll(stored.ProvedInPart, restoreAspect),
		Paths:        outcome.Paths(stored.storedPaths),
	}
}

// convertAll keeps a nil list nil and an empty one empty, since they are stored differently.
func convertAll[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func convertKeys[To, From ~string](counts map[From]int64) map[To]int64 {
	if counts == nil {
		return nil
	}
	converted := make(map[To]int64, len(counts))
	for key, count := range counts {
		converted[To(key)] = count
	}
	return converted
}
