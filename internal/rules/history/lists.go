package history

import (
	"slices"

	"lakesweep/internal/finding"
)

// changeList is a group's changes, as a list that is linked from the last. Nil is the empty list.
type changeList struct {
	before *changeList
	last   finding.Change
	// whole caches all.
	whole []finding.Change
}

// changeLists keeps each distinct list once, since a million groups may show the same few.
type changeLists map[listKey]*changeList

// listKey holds every part of a change that can differ between the changes found in a history.
type listKey struct {
	before                            *changeList
	rule                              finding.Rule
	column, from, to, message, advice string
	severity                          finding.Severity
}

func (lists changeLists) extend(before *changeList, c finding.Change) *changeList {
	key := listKey{before, c.Rule, c.Column, c.From, c.To, c.Message, c.Advice, c.Default}
	list := lists[key]
	if list == nil {
		list = &changeList{before: before, last: c}
		lists[key] = list
	}
	return list
}

// all returns the changes in order. It returns the same slice every time, so that faults share it.
func (l *changeList) all() []finding.Change {
	if l == nil {
		return nil
	}
	if l.whole == nil {
		for link := l; link != nil; link = link.before {
			l.whole = append(l.whole, link.last)
		}
		slices.Reverse(l.whole)
	}
	return l.whole
}
