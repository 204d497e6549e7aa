package tally

import (
	"cmp"
	"fmt"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
)

// causeKey is equal for the changes that make up one finding.
type causeKey struct {
	finding.Identity
	policy.Ruling
	// waiver stands in for the ruling's own, so that waivers which say the same make one finding.
	waiver string
}

func keyOf(id finding.Identity, ruling policy.Ruling) causeKey {
	key := causeKey{Identity: id, Ruling: ruling}
	if w := ruling.Waiver; w != nil {
		key.Waiver = nil
		key.waiver = fmt.Sprintf("%q %s", w.Reason, w.Expires)
	}
	return key
}

// cause gathers the changes that will become one finding.
type cause struct {
	id     uint32
	ruling policy.Ruling
	// change is worded as the earliest partition shows it, and from is that partition.
	change finding.Change
	from   *profile.Partition
	// readings holds the latest few changes that have one, the latest first.
	readings []reading
	// fit is the worst of any partition, and worstFitIn the earliest partition that has it.
	fit        finding.Fit
	worstFitIn *profile.Partition
	// rows holds the difference of each pair, which may be blamed on several partitions.
	rows map[*finding.RowDifference]bool
	// nearMiss is the earliest site of which a waiver covers only a part, if there is any.
	nearMiss *site
	finding  finding.Finding
	extent   extent
}

// observe keeps the earliest partition's wording and the worst fit, whatever order the faults come in.
func (c *cause) observe(change *finding.Change, p *profile.Partition) {
	if change.Reading != nil {
		c.observeReading(change, p)
		return
	}
	order := comparePartitions(p, c.from)
	if order < 0 || order == 0 && change.Message < c.change.Message {
		c.change = *change
		c.from = p
	}
	if change.Rows != nil {
		if c.rows == nil {
			c.rows = map[*finding.RowDifference]bool{}
		}
		c.rows[change.Rows] = true
	}
	if change.Fit > c.fit || change.Fit == c.fit && comparePartitions(p, c.worstFitIn) < 0 {
		c.fit = change.Fit
		c.worstFitIn = p
	}
}

func (c *cause) observeNearMiss(at site) {
	if c.nearMiss == nil || comparePartitions(at.partition, c.nearMiss.partition) < 0 {
		c.nearMiss = &at
	}
}

// conclude words the finding, adding what the statistics and the policy have to say.
func (c *cause) conclude(table string) finding.Finding {
	spec, _ := c.change.Rule.Spec()
	f := finding.Finding{
		Rule:        c.change.Rule,
		Severity:    c.ruling.Severity,
		Table:       table,
		Column:      c.change.Column,
		From:        c.change.From,
		To:          c.change.To,
		Message:     c.change.Message,
		Advice:      cmp.Or(c.change.Advice, spec.Advice),
		Attribution: c.change.Attribution,
	}
	c.addUpRows(&f)
	switch c.fit {
	case finding.Fits:
		f.Message += " The source's statistics show that all of its values fit."
		f.Advice = "No value was lost so far. " +
			"Cast back to the old type, or waive the finding if later values will fit too."
	case finding.MayFit:
		f.Message += " The source's statistics cannot show whether its values fit."
	case finding.Overflows:
		f.Message += fmt.Sprintf(" The source's statistics show values that do not fit, first in %s.",
			c.worstFitIn.Name())
	}
	if c.nearMiss != nil {
		f.Message += fmt.Sprintf(" A waiver does not apply, since this may concern any row of %s, "+
			"and its `where` covers only some.", cmp.Or(c.nearMiss.keyPath(), "the table"))
	}
	if c.ruling.Critical && c.change.CriticalDoubt != "" {
		f.Message += " " + c.change.CriticalDoubt
	} else if c.ruling.Critical {
		f.Message += " The policy makes this column critical."
		if spec.Default < finding.Fail {
			f.Advice = "Undo the change in the job that wrote these files, or waive the finding if it is intended."
		}
	}
	w := c.ruling.Waiver
	switch {
	case w == nil:
	case w.Expired:
		f.Message += fmt.Sprintf(" Its waiver expired on %s.", w.Expires)
	default:
		f.Waiver = cmp.Or(w.Reason, "no reason given")
		f.Advice = ""
		f.Message += fmt.Sprintf(" Waived: %s.", f.Waiver)
	}
	c.extent.describe(&f)
	c.describeReadings(&f)
	return f
}

func (c *cause) addUpRows(f *finding.Finding) {
	if len(c.rows) == 0 {
		return
	}
	total := &finding.RowDifference{}
	for difference := range c.rows {
		total.Add(difference)
	}
	f.Message = total.Message()
	if total.Uncounted < len(c.rows) {
		f.RowDifference = total
	}
}
