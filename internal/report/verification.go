package report

import (
	"io"
	"time"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// Verification says whether a lake is still what a passing run saw. Programs rely on its JSON keys.
type Verification struct {
	Verdict    finding.Verdict      `json:"verdict"`
	RunID      string               `json:"run_id"`
	RunVerdict finding.Verdict      `json:"run_verdict"`
	Target     string               `json:"target"`
	Source     string               `json:"source,omitempty"`
	Scope      outcome.StatedScope  `json:"scope"`
	ListedAt   time.Time            `json:"listed_at,omitzero"`
	Changes    []outcome.Difference `json:"changes"`
	// Proof and Limits are the run's. They are absent if it was stored without them.
	Proof  *outcome.Proof  `json:"proof,omitempty"`
	Limits []outcome.Limit `json:"limits,omitempty"`

	run *outcome.Run
}

// NewVerification passes only if the run passed and nothing differs.
func NewVerification(run *outcome.Run, differences []outcome.Difference) Verification {
	v := Verification{
		Verdict:    finding.Failed,
		RunID:      run.RunID,
		RunVerdict: run.Verdict,
		Target:     run.Target,
		Source:     run.Source,
		Scope:      run.Scope,
		ListedAt:   run.ListedAt,
		Proof:      run.Proof,
		Limits:     run.Limits,
		run:        run,
		Changes:    append([]outcome.Difference{}, differences...), // never nil, so that JSON has a list
	}
	if run.Verdict == finding.Passed && len(differences) == 0 {
		v.Verdict = finding.Passed
	}
	return v
}

// WriteText names the first partitions that changed.
func (v Verification) WriteText(w io.Writer, terminal Terminal) error {
	p := &page{Terminal: terminal}
	since := "nothing has changed since"
	if len(v.Changes) > 0 {
		since = words.Count(len(v.Changes), "partition") + " changed since"
	}
	p.line("%s  Run %s (%s) ended as %s; %s.", p.verdict(v.Verdict), v.RunID, scopePhrase(v.Scope), v.RunVerdict, since)
	p.field("Target", p.shortPath(v.Target))
	p.field("Source", p.shortPath(v.Source))
	p.field("Listed", utcPhrase(v.ListedAt))
	var changes []string
	for _, d := range v.Changes {
		changes = append(changes, string(d.Side)+" "+d.Path+": "+d.Change)
	}
	p.list("Changes", changes, textOneLineItems)
	if v.Verdict != finding.Passed {
		p.field("To do", "Sweep again; with --incremental only what changed is read.")
	}
	if v.Proof == nil {
		p.line("\nThat run's record does not say what it proved, or what it waived and left unchecked.")
	} else {
		p.line("\nOf the files that it listed then:")
	}
	limits := limitsOf(v.run, textLimitItems)
	p.proof(claimsOf(v.run), limits)
	p.inFull(limits, &tableGrid{})
	return p.writeTo(w)
}
