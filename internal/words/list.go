package words

import (
	"fmt"
	"strings"
)

// List joins the first items with commas, and counts those beyond the limit: "a, b and 3 more".
func List(items []string, limit int) string {
	return Some(items[:min(len(items), limit)], len(items))
}

// And joins all the items as a sentence does: "a, b and c".
func And(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Some is List for a caller that has kept only the first of so many items.
func Some(first []string, total int) string {
	if total > len(first) {
		return fmt.Sprintf("%s and %s more", strings.Join(first, ", "), Number(total-len(first)))
	}
	return strings.Join(first, ", ")
}
