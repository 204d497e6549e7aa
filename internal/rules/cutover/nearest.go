package cutover

import (
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/jsondrift"
)

// nearestSource returns what an extra partition is held to: the source at the nearest time, summed up as one
// partition. The last sum is kept, since a time may have thousands of partitions on each side.
func (t *Table) nearestSource(settings rules.Settings, p *profile.Partition) []*profile.Partition {
	source := t.sourceBefore(p)
	if len(source) == 0 {
		return nil
	}
	if t.summedFrom != source[0] {
		sum := &profile.Partition{Source: true, Records: jsondrift.Summary(settings, source)}
		for _, one := range source {
			sum.Unread += one.Unread
			for _, g := range one.Groups {
				g.First = 0 // the sum has just the one file
				sum.Add(g)
			}
		}
		t.summedFrom, t.sum = source[0], sum
	}
	return []*profile.Partition{t.sum}
}
