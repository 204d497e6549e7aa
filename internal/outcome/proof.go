package outcome

import "lakesweep/internal/finding"

// Proof says how many of the rows in scope a run vouches for, in each aspect.
type Proof struct {
	// Total is what each claim divides up. A cutover counts the larger side of each pair of
	// partitions, so that neither a lost row nor an extra one drops out of the account.
	Total Amount `json:"total"`
	// Listed means that the listings are whole. Otherwise there may be more than Total.
	Listed bool `json:"listed"`
	// Claims has one for each of finding.Aspects.
	Claims []Claim `json:"claims"`
}

// ForEveryRow returns the aspects that hold for every row in scope: in all columns, and in only some.
func (p *Proof) ForEveryRow() (whole, inPart []finding.Aspect) {
	for i := range p.Claims {
		c := &p.Claims[i]
		switch {
		case !p.Listed || !c.IsWhole():
		case c.ColumnsLeftOut > 0:
			inPart = append(inPart, c.Aspect)
		default:
			whole = append(whole, c.Aspect)
		}
	}
	return whole, inPart
}

// Amount is some rows, and some files whose rows were not counted.
type Amount struct {
	Rows           int64 `json:"rows"`
	UncountedFiles int64 `json:"uncounted_files"`
}

// Add takes in another amount.
func (a *Amount) Add(other Amount) {
	a.Rows += other.Rows
	a.UncountedFiles += other.UncountedFiles
}

// IsZero reports whether there is nothing in it.
func (a Amount) IsZero() bool { return a == Amount{} }

// Claim is what became of every row in one aspect. Rows go by whole partitions, so one
// changed value takes its partition's rows out of Proved.
type Claim struct {
	Aspect finding.Aspect `json:"aspect"`
	// Checked is false if the run did not look at this aspect. Everything is then Uncompared.
	Checked bool `json:"checked"`
	// Proved was compared whole, and no difference was found.
	Proved Amount `json:"proved"`
	// Failing has a difference that fails the run. Accepted has one that warns, is waived or is turned off.
	Failing  Amount `json:"failing"`
	Accepted Amount `json:"accepted"`
	// Sampled showed no difference in the part of its files that was read.
	Sampled    Amount `json:"sampled"`
	Uncompared Amount `json:"uncompared"`
	// ColumnsLeftOut counts the columns, of all tables, for which Proved does not hold in full.
	ColumnsLeftOut int64 `json:"columns_left_out"`
}

// IsWhole reports whether something was proved, and no row is left over.
func (c *Claim) IsWhole() bool {
	return !c.Proved.IsZero() && c.Failing.IsZero() && c.Accepted.IsZero() &&
		c.Sampled.IsZero() && c.Uncompared.IsZero()
}

// Add takes in the claim of another table.
func (c *Claim) Add(other *Claim) {
	c.Proved.Add(other.Proved)
	c.Failing.Add(other.Failing)
	c.Accepted.Add(other.Accepted)
	c.Sampled.Add(other.Sampled)
	c.Uncompared.Add(other.Uncompared)
	c.ColumnsLeftOut += other.ColumnsLeftOut
}

// LimitKind is one way in which a verdict says less than it seems to.
type LimitKind string

// The kinds, in the order of a report.
const (
	LimitQuarantine LimitKind = "quarantine"
	LimitListing    LimitKind = "listing"
	LimitWaivers    LimitKind = "waivers"
	LimitWarnings   LimitKind = "warnings"
	LimitRules      LimitKind = "rules"
	LimitTolerance  LimitKind = "tolerance"
	LimitMapping    LimitKind = "mapping"
	LimitSample     LimitKind = "sample"
	LimitUncounted  LimitKind = "uncounted"
	LimitCarried    LimitKind = "carried"
	LimitReaders    LimitKind = "readers"
	LimitGaps       LimitKind = "gaps"
)

// Limit is all that qualifies a verdict in one way. No report of a pass shortens its items.
type Limit struct {
	Kind LimitKind `json:"kind"`
	// Summary stands for the items where they would not fit, and are given further down.
	Summary string   `json:"summary"`
	Items   []string `json:"items"`
}
