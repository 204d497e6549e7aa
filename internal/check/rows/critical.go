package rows

import (
	"fmt"
	"slices"

	"lakesweep/internal/finding"
)

// criticalDoubt says why a critical column's values may differ in a pair, or returns "" if they cannot.
func (c *comparison) criticalDoubt(d *finding.RowDifference) string {
	firstOf := func(nodes []*node, keep func(*node) bool) string {
		for _, n := range nodes {
			if keep(n) && c.table.Policy.IsCritical(c.table.name, n.path) {
				return n.path
			}
		}
		return ""
	}
	every := func(*node) bool { return true }
	differing := firstOf(c.plan.compared, func(n *node) bool { return slices.Contains(d.Columns, n.path) })
	held, compared := firstOf(c.plan.root.children, every), firstOf(c.plan.compared, every)
	const critical = "The policy makes values in %s critical"
	switch {
	case differing != "":
		return fmt.Sprintf(critical+".", differing)
	case held != "" && (c.rows[source] != c.rows[target] || d.Lost+d.Extra+d.Repeated > 0):
		return fmt.Sprintf(critical+", and rows that hold them were lost or added.", held)
	case compared == "":
	case len(c.plan.key) == 0:
		return fmt.Sprintf(critical+", and without rows.key nothing shows that each row kept its own.", compared)
	case d.Uncounted > 0 || len(d.Columns) == 0:
		return fmt.Sprintf(critical+", and nothing shows that each row kept its own.", compared)
	}
	return ""
}
