package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// History is past runs, oldest first, and their drift. Programs rely on its JSON keys.
type History struct {
	Runs  []PastRun `json:"runs"`
	Drift []Drift   `json:"drift"`
}

// PastRun is one run of a history.
type PastRun struct {
	RunID     string             `json:"run_id"`
	StartedAt time.Time          `json:"started_at"`
	Command   string             `json:"command"`
	Target    string             `json:"target"`
	Source    string             `json:"source,omitempty"`
	Verdict   finding.Verdict    `json:"verdict"`
	Labels    map[string]string  `json:"labels,omitempty"`
	Files     outcome.Files      `json:"files"`
	Findings  outcome.Severities `json:"finding_counts"`
	DriftRate float64            `json:"drift_rate"`
	// Proof is absent if the run judged nothing, or was stored without one.
	Proof *outcome.Proof `json:"proof,omitempty"`
	// Limited means that something qualifies the verdict, such as a waiver or a narrowed scope.
	Limited bool `json:"limited,omitempty"`
}

// Drift sums up one table over the runs that had one label. If Label is empty, it covers all runs.
type Drift struct {
	Target       string  `json:"target"`
	Table        string  `json:"table"`
	Label        string  `json:"label"`
	Runs         int     `json:"runs"`
	Files        int64   `json:"files"`
	FailingFiles int64   `json:"failing_files"`
	Rate         float64 `json:"drift_rate"`
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// NewHistory sums up runs. A drift rate is the share of judged files that have a failing finding.
func NewHistory(runs []*outcome.Run) History {
	h := History{Runs: []PastRun{}, Drift: sumDrift(runs)}
	for _, run := range runs {
		h.Runs = append(h.Runs, newPastRun(run))
	}
	return h
}

func newPastRun(run *outcome.Run) PastRun {
	var files, failing int64
	for _, table := range run.Tables {
		files += table.Files
		failing += table.FailingFiles
	}
	return PastRun{
		RunID:     run.RunID,
		StartedAt: run.StartedAt,
		Command:   run.Command,
		Target:    run.Target,
		Source:    run.Source,
		Verdict:   run.Verdict,
		Labels:    run.Labels,
		Files:     run.Files,
		Findings:  run.FindingCounts,
		DriftRate: share(failing, files),
		Proof:     run.Proof,
		Limited:   isLimited(run),
	}
}

// sumDrift returns a row for each table and label, with the highest drift rate first.
func sumDrift(runs []*outcome.Run) []Drift {
	const allRuns = ""
	sums := map[Drift]Drift{}
	for _, run := range runs {
		for _, table := range run.Tables {
			for _, label := range append(labelPairs(run.Labels), allRuns) {
				key := Drift{Target: run.Target, Table: table.Name, Label: label}
				sum := cmp.Or(sums[key], key)
				sum.Runs++
				sum.Files += table.Files
				sum.FailingFiles += table.FailingFiles
				sum.Rate = share(sum.FailingFiles, sum.Files)
				sums[key] = sum
			}
		}
	}
	rows := slices.AppendSeq([]Drift{}, maps.Values(sums))
	slices.SortFunc(rows, func(a, b Drift) int {
		return cmp.Or(
			cmp.Compare(b.Rate, a.Rate),
			cmp.Compare(a.Target, b.Target),
			cmp.Compare(a.Table, b.Table),
			cmp.Compare(a.Label, b.Label),
		)
	})
	return rows
}

// provedPhrase says, as one word, what the run proved for every row.
func (r *PastRun) provedPhrase() string {
	if r.Proof == nil {
		return "-"
	}
	whole, inPart := r.Proof.ForEveryRow()
	phrase := provedPhrase(slices.Concat(whole, inPart), nil, ",")
	if r.Limited {
		phrase += "*"
	}
	return phrase
}

const maxDriftRows = 40

// WriteText writes the history as two tables.
func (h History) WriteText(w io.Writer, terminal Terminal) error {
	p := &page{Terminal: terminal}
	if len(h.Runs) == 0 {
		p.line("No runs are recorded.")
		return p.writeTo(w)
	}
	percent := func(rate float64) string { return fmt.Sprintf("%.3g%%", 100*rate) }
	p.line("RUN\tVERDICT\tFILES\tFAIL\tWARN\tDRIFT\tPROVED\tTARGET\tLABELS")
	for _, run := range h.Runs {
		labels := cmp.Or(strings.Join(labelPairs(run.Labels), " "), "-")
		p.line("%s\t%s\t%s\t%d\t%d\t%s\t%s\t%s\t%s",
			run.RunID, run.Verdict, words.Number(run.Files.Listed), run.Findings.Fail, run.Findings.Warn,
			percent(run.DriftRate), run.provedPhrase(), p.shortPath(run.Target), labels)
	}
	if slices.ContainsFunc(h.Runs, func(run PastRun) bool { return run.Proof != nil && run.Limited }) {
		p.line("* within limits, such as waivers, columns left out or a narrowed scope")
	}
	p.line("\nTABLE\tLABEL\tRUNS\tFILES\tFAILING\tDRIFT\tTARGET")
	shown, more := capList(h.Drift, maxDriftRows)
	for _, d := range shown {
		p.line("%s\t%s\t%d\t%s\t%s\t%s\t%s",
			tablePhrase(d.Table), cmp.Or(d.Label, "(all)"), d.Runs, words.Number(d.Files), words.Number(d.FailingFiles),
			percent(d.Rate), p.shortPath(d.Target))
	}
	if more > 0 {
		p.line("and %s more, which --format json lists", words.Number(more))
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	return cmp.Or(p.writeTo(columns), columns.Flush())
}
