package state

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile/jsonpaths"
	"lakesweep/internal/rules/history"
	"lakesweep/internal/wire"
)

// storedTable is the record of tables/, as CBOR. Keys may be added, but never renamed.
type storedTable struct {
	Name     string            `cbor:"Name"`
	Open     []storedFinding   `cbor:"Open,omitempty"`
	Baseline *storedBaseline   `cbor:"Baseline,omitempty"`
	Earlier  []*storedBaseline `cbor:"Earlier,omitempty"`
	Feed     storedFeed        `cbor:"Feed"`
	Shapes   [][]byte          `cbor:"Shapes,omitempty"`
	Log      string            `cbor:"Log,omitempty"`
}

type storedBaseline struct {
	Shape []byte `cbor:"Shape,omitempty"`
	Hash  string `cbor:"Hash,omitempty"`
	// Docs are large, so they keep their own packing, which a test here pins.
	Docs     map[string]*jsonpaths.Docs `cbor:"Docs,omitempty"`
	Run      string                     `cbor:"Run"`
	Labels   map[string]string          `cbor:"Labels,omitempty"`
	Sample   int                        `cbor:"Sample"`
	Typed    []byte                     `cbor:"Typed,omitempty"`
	Policies []string                   `cbor:"Policies,omitempty"`
}

type storedFeed struct {
	Newest   []int64 `cbor:"Newest,omitempty"`
	Arrivals []int64 `cbor:"Arrivals,omitempty"`
}

type storedFinding struct {
	Rule           string            `cbor:"rule"`
	Severity       int               `cbor:"severity"`
	Table          string            `cbor:"table"`
	Column         string            `cbor:"column,omitempty"`
	From           string            `cbor:"from,omitempty"`
	To             string            `cbor:"to,omitempty"`
	Message        string            `cbor:"message"`
	Advice         string            `cbor:"advice,omitempty"`
	Files          int64             `cbor:"files"`
	Partitions     int64             `cbor:"partitions"`
	Examples       []string          `cbor:"examples"`
	FirstPartition string            `cbor:"first_partition,omitempty"`
	LastPartition  string            `cbor:"last_partition,omitempty"`
	Writers        []string          `cbor:"writers,omitempty"`
	Shapes         []string          `cbor:"shapes,omitempty"`
	Attribution    []storedCause     `cbor:"attribution,omitempty"`
	Rows           *storedDifference `cbor:"rows,omitempty"`
	Readers        map[string]string `cbor:"readers,omitempty"`
	Waiver         string            `cbor:"waiver,omitempty"`
	Readings       []storedReading   `cbor:"readings,omitempty"`
	Status         string            `cbor:"status,omitempty"`
	FoundAt        int64             `cbor:"found_at,omitempty"`
	Contract       string            `cbor:"contract,omitempty"`
	JSONColumns    []string          `cbor:"json_columns,omitempty"`
	NewAt          int64             `cbor:"new_at,omitempty"`
	Untold         bool              `cbor:"untold,omitempty"`
	Elsewhere      []byte            `cbor:"elsewhere,omitempty"`
}

type storedReading struct {
	Time  string       `cbor:"time"`
	Unit  finding.Unit `cbor:"unit"`
	Value float64      `cbor:"value"`
	Low   float64      `cbor:"low"`
	High  float64      `cbor:"high"`
}

type storedCause struct {
	Path        string  `cbor:"path"`
	RowGroup    int     `cbor:"row_group"`
	Share       float64 `cbor:"share"`
	Fingerprint string  `cbor:"fingerprint"`
	Status      string  `cbor:"status,omitempty"`
}

// A severity is stored as its index in this list, so only append to it.
var severities = []finding.Severity{finding.Unset, finding.Off, finding.Info, finding.Warn, finding.Fail}

func storeSeverity(severity finding.Severity) int { return slices.Index(severities, severity) }

func encodeTable(table *Table) ([]byte, error) {
	return wire.Marshal(storedTable{
		Name:     table.Name,
		Open:     convertAll(table.Open, storeFinding),
		Baseline: (*storedBaseline)(table.Baseline),
		Earlier:  convertAll(table.Earlier, func(b *Baseline) *storedBaseline { return (*storedBaseline)(b) }),
		Feed:     storedFeed{Newest: table.Feed.Newest, Arrivals: table.Feed.Arrivals},
		Shapes:   table.Shapes,
		Log:      table.Log,
	})
}

func decodeTable(record []byte) (*Table, error) {
	var stored storedTable
	if err := wire.Unmarshal(record, &stored); err != nil {
		return nil, err
	}
	if slices.Contains(stored.Earlier, nil) {
		return nil, wire.ErrDamaged
	}
	for _, open := range stored.Open {
		if open.Severity < 0 || open.Severity >= len(severities) {
			return nil, wire.ErrDamaged
		}
	}
	return &Table{
		Name:     stored.Name,
		Open:     convertAll(stored.Open, restoreFinding),
		Baseline: (*Baseline)(stored.Baseline),
		Earlier:  convertAll(stored.Earlier, func(b *storedBaseline) *Baseline { return (*Baseline)(b) }),
		Feed:     history.Feed{Newest: stored.Feed.Newest, Arrivals: stored.Feed.Arrivals},
		Shapes:   stored.Shapes,
		Log:      stored.Log,
	}, nil
}

func storeFinding(f OpenFinding) storedFinding {
	return storedFinding{
		Rule:           string(f.Rule),
		Severity:       storeSeverity(f.Severity),
		Table:          f.Table,
		Column:         f.Column,
		From:           f.From,
		To:             f.To,
		Message:        f.Message,
		Advice:         f.Advice,
		Files:          f.Files,
		Partitions:     f.Partitions,
		Examples:       f.Examples,
		FirstPartition: f.FirstPartition,
		LastPartition:  f.LastPartition,
		Writers:        f.Writers,
		Shapes:         f.Shapes,
		Attribution:    convertAll(f.Attribution, func(c finding.Cause) storedCause { return storedCause(c) }),
		Rows:           storeDifference(f.RowDifference),
		Readers:        f.Readers,
		Waiver:         f.Waiver,
		Readings:       convertAll(f.Readings, func(r finding.Reading) storedReading { return storedReading(r) }),
		Status:         f.Status,
		FoundAt:        f.FoundAt,
		Contract:       f.Contract,
		JSONColumns:    f.JSONColumns,
		NewAt:          f.NewAt,
		Untold:         f.Untold,
		Elsewhere:      []byte(f.Elsewhere),
	}
}

func restoreFinding(stored storedFinding) OpenFinding {
	found := finding.Finding{
		Rule:           finding.Rule(stored.Rule),
		Severity:       severities[stored.Severity],
		Table:          stored.Table,
		Column:         stored.Column,
		From:           stored.From,
		To:             stored.To,
		Message:        stored.Message,
		Advice:         stored.Advice,
		Files:          stored.Files,
		Partitions:     stored.Partitions,
		Examples:       stored.Examples,
		FirstPartition: stored.FirstPartition,
		LastPartition:  stored.LastPartition,
		Writers:        stored.Writers,
		Shapes:         stored.Shapes,
		Attribution:    convertAll(stored.Attribution, func(c storedCause) finding.Cause { return finding.Cause(c) }),
		RowDifference:  stored.Rows.load(),
		Readers:        stored.Readers,
		Waiver:         stored.Waiver,
		Readings:       convertAll(stored.Readings, restoreReading),
		Status:         stored.Status,
	}
	asked := Asked{FoundAt: stored.FoundAt, Contract: stored.Contract, JSONColumns: stored.JSONColumns}
	news := News{NewAt: stored.NewAt, Untold: stored.Untold, Elsewhere: finding.Set(stored.Elsewhere)}
	return OpenFinding{found, asked, news}
}

func restoreReading(r storedReading) finding.Reading { return finding.Reading(r) }
