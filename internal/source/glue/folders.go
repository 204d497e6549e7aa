package glue

import "strings"

// folders says which partitions point to each folder below a table's location.
type folders struct {
	// owners holds the first member that points to each. It is nil if the folder's partitions are all out of scope.
	owners map[string]*member
	// sharers holds the other members, for the few folders that have any.
	sharers map[string][]*member
	// above holds the folders that lead to a member.
	above map[string]bool
}

func newFolders() folders {
	return folders{owners: map[string]*member{}, sharers: map[string][]*member{}, above: map[string]bool{}}
}

func parent(folder string) string { return folder[:max(strings.LastIndexByte(folder, '/'), 0)] }

func (f folders) add(folder string, m *member) {
	if f.owners[folder] == nil {
		f.owners[folder] = m
	} else {
		f.sharers[folder] = append(f.sharers[folder], m)
	}
	for folder = parent(folder); !f.above[folder]; folder = parent(folder) {
		f.above[folder] = true
	}
}

func (f folders) leaveOut(folder string) {
	if _, known := f.owners[folder]; !known {
		f.owners[folder] = nil
	}
}

// at returns the members that point to a folder, and whether any partition does.
func (f folders) at(folder string) (members []*member, claimed bool) {
	owner, claimed := f.owners[folder]
	if owner == nil {
		return nil, claimed
	}
	return append([]*member{owner}, f.sharers[folder]...), true
}

// ownersOf returns the members that read a folder, which are those at it or above
// it, and whether any partition does.
func (f folders) ownersOf(folder string) (members []*member, claimed bool) {
	for ; ; folder = parent(folder) {
		owners, known := f.at(folder)
		members = append(members, owners...)
		claimed = claimed || known
		if folder == "" {
			return members, claimed
		}
	}
}
