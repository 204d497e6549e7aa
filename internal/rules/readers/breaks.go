package readers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/profile"
	"lakesweep/internal/reader"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// cause is a type or a change that breaks a reader.
type cause struct {
	// column is spelled as on the side.
	column   string
	side     mapping.Side
	key      shape.ColumnKey
	from, to string
	// what says it in a sentence.
	what string
	// advice replaces the rule's own.
	advice  string
	isType  bool
	answers reader.Answers
}

// causes is a list that many files share.
type causes []*cause

func (j *judging) addCause(list *causes, c *cause, answers reader.Answers) {
	c.key, c.answers = j.names.Key(c.side, c.column), answers
	*list = append(*list, c)
	// Like every finding, this one takes the source's spelling if there is one.
	other := j.spellings[c.key]
	if other == nil || cmp.Or(cmp.Compare(c.side, other.side), cmp.Compare(c.column, other.column)) < 0 {
		j.spellings[c.key] = c
	}
}

// site is some files of one partition, with all that breaks a reader in them.
type site struct {
	fault rules.Fault
	lists []*causes
}

type sites struct {
	all   []*site
	index map[siteKey]*site
}

type siteKey struct {
	partition *profile.Partition
	shape     *shape.Shape
}

func (s *sites) add(fault rules.Fault, list *causes) {
	if len(*list) == 0 {
		return
	}
	if s.index == nil {
		s.index = map[siteKey]*site{}
	}
	key := siteKey{fault.Partition, fault.Shape}
	if s.index[key] == nil {
		s.index[key] = &site{fault: fault}
		s.all = append(s.all, s.index[key])
	}
	s.index[key].lists = append(s.index[key].lists, list)
}

// weighedColumn is one finding. A column has a second only where a waiver accepts some of it.
type weighedColumn struct {
	column   string
	severity finding.Severity
}

// breakage gathers the causes of one finding.
type breakage struct {
	causes  map[*cause]bool
	changes []*finding.Change
	answers reader.Answers
}

// blameBreaks logs reader.breaks, once for each column of each file.
func (j *judging) blameBreaks() {
	shared := map[string][]finding.Change{}
	for _, s := range j.sites.all {
		waivers := j.waiversOf(s.fault)
		signature := fmt.Sprintf("%q", waivers)
		for _, list := range s.lists {
			signature += fmt.Sprintf(" %p", list)
		}
		changes, known := shared[signature]
		if !known {
			changes = j.changesOf(s.lists, waivers)
			shared[signature] = changes
		}
		s.fault.Changes = changes
		j.Log.Blame(s.fault)
	}
	for _, b := range j.breaks {
		b.word()
	}
}

// changesOf gives each column the change of its gravest cause, so that waiving one cause hides no other.
func (j *judging) changesOf(lists []*causes, waivers policy.WaiverMatches) (changes []finding.Change) {
	type gravest struct {
		severity finding.Severity
		causes   causes
	}
	columns := map[string]gravest{}
	for _, list := range lists {
		for _, c := range *list {
			if j.failed.Covers(c.key) {
				continue
			}
			change := j.changeOf(c)
			severity, kept := j.policy.Weigh(j.table.Name, &change, waivers).Severity, columns[change.Column]
			if severity > kept.severity {
				columns[change.Column] = gravest{severity, causes{c}}
			} else if severity == kept.severity {
				columns[change.Column] = gravest{severity, append(kept.causes, c)}
			}
		}
	}
	changes = make([]finding.Change, len(columns))
	for i, column := range slices.Sorted(maps.Keys(columns)) {
		kept := columns[column]
		changes[i] = j.changeOf(slices.MinFunc(kept.causes, compareCauses))
		key := weighedColumn{column, kept.severity}
		if j.breaks[key] == nil {
			j.breaks[key] = &breakage{causes: map[*cause]bool{}}
		}
		b := j.breaks[key]
		b.changes = append(b.changes, &changes[i])
		for _, c := range kept.causes {
			b.causes[c] = true
		}
	}
	return changes
}

// changeOf puts the types in a Measure, so that a waiver can name them and the column still has one finding.
func (j *judging) changeOf(c *cause) finding.Change {
	measure := &finding.Measure{From: c.from, To: c.to}
	return finding.Change{Rule: finding.ReaderBreaks, Column: j.spellings[c.key].column, Measure: measure}
}

// compareCauses puts a type before a change, since it breaks the reader in every file.
func compareCauses(a, b *cause) int {
	if a.isType != b.isType {
		if a.isType {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.what, b.what), slices.Compare(a.answers.Notes(), b.answers.Notes()))
}

// mostCauses bounds a message.
const mostCauses = 3

func (b *breakage) word() {
	var sentences []string
	sorted := slices.SortedFunc(maps.Keys(b.causes), compareCauses)
	for _, c := range sorted {
		b.answers = b.answers.Worse(c.answers)
		sentences = append(sentences, c.what)
	}
	sentences = slices.Compact(sentences)
	message := strings.Join(sentences[:min(len(sentences), mostCauses)], " ")
	for _, change := range b.changes {
		change.Message = message
		change.Advice = sorted[0].advice
	}
}
