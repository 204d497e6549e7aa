// Package finding holds the table of rules, and what a broken rule looks like.
package finding

import (
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/shape"
)

// Severity is how much a finding matters.
type Severity uint8

// The severities, mildest first. Unset leaves the choice to the rule's default.
const (
	Unset Severity = iota
	Off
	Info
	Warn
	Fail
)

var severityNames = []string{"", "off", "info", "warn", "fail"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText spells the severity in reports.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity in any letter case.
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(severityNames, strings.ToLower(strings.TrimSpace(string(text))))
	if i <= 0 {
		return fmt.Errorf("unknown severity %q: use fail, warn, info or off", text)
	}
	*s = Severity(i)
	return nil
}

// Verdict is the answer for a whole lake. A pass is earned, so the zero value is Incomplete.
type Verdict uint8

// The verdicts.
const (
	Incomplete Verdict = iota
	Passed
	Failed
)

var verdictNames = []string{"incomplete", "pass", "fail"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText spells the verdict in reports.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown verdict %q", text)
	}
	*v = Verdict(i)
	return nil
}

// Change is one broken rule, before the policy weighs it. Changes of one table
// with the same Rule, Column, From and To become one finding, so values that
// vary by partition or file belong in Message.
type Change struct {
	Rule     Rule
	Column   string `cbor:",omitempty"`
	From, To string `cbor:",omitempty"`
	// Types holds the types that From and To spell, if the change is one of type.
	Types *shape.TypeChange `cbor:",omitempty"`
	// Measure is the size of the change, if it has one. A waiver's `from` and `to` may name it.
	Measure *Measure `cbor:",omitempty"`
	// Reading is set by a rule that holds one time's figure to an expected range.
	Reading *Reading `cbor:"-"`
	// Message says what happened. A finding shows that of its first partition, or its last with a Reading.
	Message string `cbor:",omitempty"`
	// Advice replaces the rule's advice, where this case needs another remedy.
	Advice string `cbor:",omitempty"`
	// Default replaces the rule's default severity; the policy still outranks it.
	Default Severity `cbor:",omitempty"`
	// Excused lowers the change to info, whatever the policy says of its rule or column.
	Excused bool `cbor:",omitempty"`
	// Attribution ranks the row groups behind a quantile's move, likeliest first.
	Attribution []Cause `cbor:",omitempty"`
	// Rows is how one pair's rows differ. A finding adds up those of its pairs.
	Rows *RowDifference `cbor:"-"`
	// CriticalDoubt says why those rows may differ in a critical column, if they may.
	CriticalDoubt string `cbor:"-"`
	// Fit is set on a narrowed type if the source has statistics. A finding reports the worst of its partitions.
	Fit Fit `cbor:",omitempty"`
}

// Measure is a quantity before and after a change, such as a partition's rows. It
// differs from one partition to the next, and so is no part of a finding's identity.
type Measure struct{ From, To string }

// WaivedAs returns what a waiver's `from` and `to` are held to.
func (c *Change) WaivedAs() (from, to string) {
	if c.Measure != nil {
		return c.Measure.From, c.Measure.To
	}
	return c.From, c.To
}

// Fit says whether a source's values fit a narrowed type.
type Fit uint8

// The values of Fit, best first. Zero means that the values were not checked.
const (
	Fits Fit = iota + 1
	MayFit
	Overflows
)

// Cause is a row group that explains part of a quantile's move.
type Cause struct {
	Path     string `json:"path"`
	RowGroup int    `json:"row_group"`
	// Share is how much of the move it explains, from 0 to 1.
	Share       float64 `json:"share"`
	Fingerprint string  `json:"fingerprint"`
	// Status is "new" or "gone" if the fingerprint is on one side only.
	Status string `json:"status,omitempty"`
}

// Finding is one problem in one table, however many files show it.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	Table    string   `json:"table"`
	Column   string   `json:"column,omitempty"`
	From     string   `json:"from,omitempty"`
	To       string   `json:"to,omitempty"`
	Message  string   `json:"message"`
	Advice   string   `json:"advice,omitempty"`

	Files      int64 `json:"files"`
	Partitions int64 `json:"partitions"`
	// Examples holds the first few files, or partitions for a rule about partitions.
	Examples       []string `json:"examples"`
	FirstPartition string   `json:"first_partition,omitempty"`
	LastPartition  string   `json:"last_partition,omitempty"`
	// Writers holds the first few distinct writers of the files at fault.
	Writers []string `json:"writers,omitempty"`
	// Shapes holds the hashes of the first few shapes at fault.
	Shapes      []string `json:"shapes,omitempty"`
	Attribution []Cause  `json:"attribution,omitempty"`
	// RowDifference is nil except in rows.differ, and there too if no row could be counted.
	*RowDifference

	// Readers holds, by name, the outcome for each reader of --reader. Only rules about columns or types have it.
	Readers map[string]string `json:"readers,omitempty"`
	// ReaderNotes are the sentences of Message that say what those readers do, for reports to set apart.
	ReaderNotes []string `json:"-"`
	// ReadersWhen is the only case in which the readers' outcomes hold, if they do not always.
	ReadersWhen string `json:"-"`

	// Waiver is the reason given by the waiver that lowered this finding to info.
	Waiver string `json:"waiver,omitempty"`
	// Readings holds the figures of the latest few times at fault, oldest first.
	Readings []Reading `json:"readings,omitempty"`
	// Status is "known" if the state had the finding, as grave and in all of its partitions, and
	// otherwise "new". It is empty unless the run keeps state.
	Status string `json:"status,omitempty"`
	// Proposals are the narrowest waivers that accept the finding, if the run was asked for them.
	Proposals []Proposal `json:"-"`
	// Unwaivable says why no waiver should be proposed.
	Unwaivable string `json:"-"`
}

// AddReaders gives the finding its readers' outcomes, and adds their notes to its message.
func (f *Finding) AddReaders(outcomes map[string]string, notes []string) {
	f.Readers, f.ReaderNotes = outcomes, notes
	f.Message += " " + strings.Join(notes, " ")
}

// Summary returns the message without its ReaderNotes.
func (f *Finding) Summary() string {
	if len(f.ReaderNotes) == 0 {
		return f.Message
	}
	return strings.Replace(f.Message, " "+strings.Join(f.ReaderNotes, " "), "", 1)
}

// The values of a finding's Status.
const (
	New   = "new"
	Known = "known"
	Fixed = "fixed"
)

// Proposal is what narrows one proposed waiver, beside its finding's rule, table and column.
type Proposal struct {
	Where    []string
	From, To string
}

// Identity is what stays the same about a finding from run to run.
type Identity struct {
	Rule                    Rule
	Table, Column, From, To string
}

// Identity returns the finding's identity.
func (f *Finding) Identity() Identity { return Identity{f.Rule, f.Table, f.Column, f.From, f.To} }

// Identity returns the identity of the finding that a change in this table is part of.
func (c *Change) Identity(table string) Identity {
	return Identity{c.Rule, table, c.Column, c.From, c.To}
}

// Gap is something that a check could not look at. Equal gaps are counted together.
type Gap struct {
	Check  string `json:"check"`
	Column string `json:"column,omitempty" cbor:",omitempty"`
	Reason string `json:"reason"`
}
