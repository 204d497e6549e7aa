package policy

import (
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
)

// Usage finds the waivers that match nothing. It is not safe for concurrent use.
type Usage struct {
	waivers []Waiver
	used    []bool
	// bySubject holds the waivers that name each subject.
	bySubject map[subject]*Candidates
	// marked holds the groups whose waivers are all known to be used.
	marked map[*partition.Group[int]]bool
}

// Candidates is the waivers that name one subject, filed by their conditions.
type Candidates struct {
	index  partition.Index[int]
	unused int
}

// Usage starts with every waiver unused.
func (p *Policy) Usage() *Usage {
	u := &Usage{waivers: p.Waivers, used: make([]bool, len(p.Waivers)), bySubject: map[subject]*Candidates{}}
	u.marked = map[*partition.Group[int]]bool{}
	for i := range p.Waivers {
		s := subjectOf(&p.Waivers[i])
		if u.bySubject[s] == nil {
			u.bySubject[s] = &Candidates{}
		}
		u.bySubject[s].index.Add(p.Waivers[i].Where, i)
		u.bySubject[s].unused++
	}
	return u
}

// Naming returns the unused waivers that name some changes in a table, in whatever partition.
func (u *Usage) Naming(table string, changes []finding.Change) (all []*Candidates) {
	for i := range changes {
		for s := range subjectsOf(table, &changes[i]) {
			if c := u.bySubject[s]; c != nil && c.unused > 0 {
				all = append(all, c)
			}
		}
	}
	return all
}

// Use marks those of some waivers whose conditions a partition meets.
func (u *Usage) Use(all []*Candidates, site partition.Site) {
	for _, c := range all {
		if c.unused == 0 {
			continue
		}
		c.index.Visit(site, func(group *partition.Group[int]) {
			if u.marked[group] {
				return
			}
			u.marked[group] = true
			for _, i := range group.Values {
				if !u.used[i] {
					u.used[i] = true
					c.unused--
				}
			}
		})
	}
}

// Unused describes the waivers that matched nothing, in the policy's order.
func (u *Usage) Unused() (names []string) {
	for i := range u.waivers {
		if !u.used[i] {
			names = append(names, u.waivers[i].describe())
		}
	}
	return names
}

func (w *Waiver) describe() string {
	parts := []string{string(w.Rule)}
	if w.Column != nil {
		parts = append(parts, "of "+*w.Column)
	}
	if w.Table != nil && *w.Table != "" {
		parts = append(parts, "in "+*w.Table)
	}
	joint := "where "
	for _, c := range w.Where {
		parts, joint = append(parts, joint+c.String()), "and "
	}
	return strings.Join(parts, " ")
}
