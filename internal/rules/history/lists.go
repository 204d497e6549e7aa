package history

import (
	"slices"

	"lakesweep/internal/finding"
)

// changeList is a group's changes, as a list that is linked from the last. Nil is the empty list.
type changeList struct {
	before *changeList
	last   finding.Change
	// rejected means that the table did not adopt one of the changes.
	rejected bool
	// whole caches all.
	whole []finding.Change
}

func (l *changeList) isRejected() bool { return l != nil && l.rejected }

// changeLists keeps each distinct list once, since a million groups may show the same few. The zero value is ready.
type changeLists struct {
	byKey map[listKey]*changeList
	// A column's groups mostly get one list, and comparing its key is quicker than hashing it.
	lastKey listKey
	last    *changeList
}

// listKey holds every part of a change that can differ between the changes found in a history.
type listKey struct {
	before                            *changeList
	rule                              finding.Rule
	column, from, to, message, advice string
	severity                          finding.Severity
	adopted                           bool
}

func (lists *changeLists) extend(before *changeList, c *finding.Change, adopted bool) *changeList {
	key := listKey{before, c.Rule, c.Column, c.From, c.To, c.Message, c.Advice, c.Default, adopted}
	if lists.last != nil && key == lists.lastKey {
		return lists.last
	}
	if lists.byKey == nil {
		lists.byKey = map[listKey]*changeList{}
	}
	if lists.byKey[key] == nil {
		lists.byKey[key] = &changeList{before: before, last: *c, rejected: !adopted || before.isRejected()}
	}
	lists.lastKey, lists.last = key, lists.byKey[key]
	return lists.last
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
