package judge

import (
	"iter"
	"maps"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/verdict"
)

// checkOf names the check behind each aspect that takes one.
var checkOf = map[finding.Aspect]string{finding.Statistics: profile.CheckStats, finding.Values: profile.CheckRows}

// prove says what the run vouches for, in each table and in all. It goes by what was
// compared and what was found: whatever no step vouches for is uncompared.
func (in *inquiry) prove() {
	report := in.outcome.Report
	if in.request.Purpose != request.Judge && in.request.Purpose != request.AuditCatalog {
		return
	}
	inDoubt := func(l verdict.Listing) bool { return !l.Ended || len(l.Unlisted)+len(l.Doubts) > 0 }
	proof := &outcome.Proof{Listed: !slices.ContainsFunc(report.Coverage.Listings, inDoubt)}
	for _, aspect := range finding.Aspects {
		proof.Claims = append(proof.Claims, outcome.Claim{Aspect: aspect, Checked: in.looksAt(aspect)})
	}
	report.Proof = proof
	gaps := map[string][]outcome.Gap{}
	for _, gap := range report.NotChecked {
		gaps[gap.Table] = append(gaps[gap.Table], gap)
	}
	proved, inPart := map[string][]finding.Aspect{}, map[string][]finding.Aspect{}
	for _, table := range in.outcome.Tables {
		total, claims := in.proveTable(table)
		proof.Total.Add(total)
		for i := range claims {
			if !claims[i].Proved.IsZero() {
				claims[i].ColumnsLeftOut = in.columnsLeftOut(table, finding.Aspects[i], gaps[table.Name])
			}
			switch {
			case !claims[i].IsWhole():
			case claims[i].ColumnsLeftOut > 0:
				inPart[table.Name] = append(inPart[table.Name], finding.Aspects[i])
			default:
				proved[table.Name] = append(proved[table.Name], finding.Aspects[i])
			}
			proof.Claims[i].Add(&claims[i])
		}
	}
	for i := range report.Tables {
		table := &report.Tables[i]
		table.Proved, table.ProvedInPart = proved[table.Name], inPart[table.Name]
	}
}

// looksAt reports whether the run set out to prove an aspect. Only a source can prove more than shapes.
func (in *inquiry) looksAt(aspect finding.Aspect) bool {
	switch {
	case in.request.Purpose != request.Judge:
		return false
	case checkOf[aspect] != "":
		return in.request.IsCutover() && slices.Contains(in.request.Checks.Names(), checkOf[aspect])
	}
	return aspect == finding.Shapes || in.request.IsCutover()
}

// unit is what is proved, or not, as one: a partition of a lake alone, or a pair.
type unit struct {
	partitions []*profile.Partition
	amount     outcome.Amount
	// read means that the rules were given all of its files, and paired that each side of a cutover has rows.
	read, paired, sampled bool
}

func (t *Table) units() iter.Seq[unit] {
	return func(yield func(unit) bool) {
		if t.pairing == nil {
			one := make([]*profile.Partition, 1)
			for p := range t.Target.Listed {
				one[0] = p
				// An unread file keeps none of its neighbours from being held to the table's shape.
				amount, unread := amountOf(one), evidence.Of(p).Unread
				amount.UncountedFiles -= unread
				read := unit{partitions: one, amount: amount, read: true, paired: true, sampled: isSampled(one)}
				if !yield(read) || unread > 0 && !yield(unit{amount: outcome.Amount{UncountedFiles: unread}}) {
					return
				}
			}
			return
		}
		for _, pair := range t.pairing.Pairs {
			both := slices.Concat(pair.Source, pair.Target)
			source, amount := amountOf(pair.Source), amountOf(pair.Target)
			paired := !source.IsZero() && !amount.IsZero()
			amount.Rows = max(amount.Rows, source.Rows)
			amount.UncountedFiles += source.UncountedFiles
			if !yield(unit{both, amount, rules.AllRead(both), paired, isSampled(both)}) {
				return
			}
		}
	}
}

// amountOf goes by the evidence, which still has the files that rules have set aside.
func amountOf(partitions []*profile.Partition) (amount outcome.Amount) {
	for _, p := range partitions {
		collected := evidence.Of(p)
		amount.UncountedFiles += collected.Unread
		for i := range collected.Groups {
			if g := &collected.Groups[i]; g.Rows == profile.UnknownRows {
				amount.UncountedFiles += g.Files
			} else {
				amount.Rows += g.Rows
			}
		}
	}
	return amount
}

// isSampled goes by the count, which a text file has only if all of it was read and understood.
func isSampled(partitions []*profile.Partition) bool {
	inPart := func(g profile.Group) bool { return g.Rows == profile.UnknownRows && g.Shape.Format.Text() }
	return slices.ContainsFunc(partitions, func(p *profile.Partition) bool {
		return slices.ContainsFunc(p.Groups, inPart)
	})
}

func (in *inquiry) proveTable(table *Table) (total outcome.Amount, claims [len(finding.Aspects)]outcome.Claim) {
	e := in.evidence
	// Workers' findings come out of the spool, and those of checks after the last table.
	judged := table.compared && !table.heldToNothing && !in.outcome.Stopped && e.Spool.Err() == nil
	// Totals prove nothing if a listing may lack some of their files.
	doubtful := slices.ContainsFunc(e.Lakes(), func(l *evidence.Lake) bool { return len(l.Survey.Incomplete) > 0 })
	var looks [len(finding.Aspects)]bool
	for i, aspect := range finding.Aspects {
		looks[i] = in.looksAt(aspect) && !table.heldToNothing
	}
	for u := range table.units() {
		total.Add(u.amount)
		worst := table.differences.in(u.partitions)
		for i, aspect := range finding.Aspects {
			claim, isCount := &claims[i], aspect == finding.Counts
			compared := judged && u.read && u.paired && (aspect == finding.Shapes || !doubtful)
			switch {
			case !looks[i] || !u.paired && !isCount:
				claim.Uncompared.Add(u.amount)
			case in.fails(worst[i]):
				claim.Failing.Add(u.amount)
			case worst[i] != finding.Unset && (compared || isCount && judged && u.read):
				claim.Accepted.Add(u.amount)
			case !compared || aspect != finding.Shapes && u.amount.UncountedFiles > 0:
				claim.Uncompared.Add(u.amount)
			case u.sampled:
				claim.Sampled.Add(u.amount)
			default:
				claim.Proved.Add(u.amount)
			}
		}
	}
	for i, aspect := range finding.Aspects {
		if name := checkOf[aspect]; name != "" {
			holdToCoverage(&claims[i], table, i, table.rowsChecked[name])
		}
	}
	return total, claims
}

// holdToCoverage lowers a claim to the rows that its check says it compared. The check does not say
// which those are, so every pair that differs, or that is not whole, is taken to be among them.
func holdToCoverage(claim *outcome.Claim, table *Table, aspect int, covered int64) {
	if claim.Proved.IsZero() {
		return
	}
	for u := range table.units() {
		if u.paired && (table.differences.in(u.partitions)[aspect] != finding.Unset || u.setAside()) {
			covered -= u.amount.Rows
		}
	}
	proved := min(claim.Proved.Rows, max(covered, 0))
	claim.Uncompared.Rows += claim.Proved.Rows - proved
	claim.Proved.Rows = proved
}

// setAside reports whether the rules went without some files that were read, which a check may still have seen.
func (u *unit) setAside() bool { return !u.read && u.amount.UncountedFiles == 0 }

// noteChecked adds up the rows that each check compared in a table.
func (t *Table) noteChecked(log *rules.Log) {
	for _, name := range checkOf {
		if rows := log.Checked[rules.RowsCheckedBy(name)]; rows > 0 {
			if t.rowsChecked == nil {
				t.rowsChecked = map[string]int64{}
			}
			t.rowsChecked[name] += rows
		}
	}
}

// columnsLeftOut counts a table's columns of which a claim does not hold in full.
func (in *inquiry) columnsLeftOut(table *Table, aspect finding.Aspect, gaps []outcome.Gap) int64 {
	if aspect == finding.Counts {
		return 0
	}
	columns := map[shape.ColumnKey]bool{}
	if in.request.IsCutover() {
		maps.Copy(columns, table.differences.oneSided)
	}
	checks := []string{checkOf[aspect]}
	if aspect == finding.Shapes {
		// A column that was not meant to come or go is a difference, and its rows are not proved at all.
		maps.DeleteFunc(columns, func(_ shape.ColumnKey, meant bool) bool { return !meant })
		checks = []string{profile.CheckJSON, string(shape.CSV)}
	}
	for _, gap := range gaps {
		// A gap of no column is of whole rows, which are not proved at all, or of a file's top-level JSON keys.
		if slices.Contains(checks, gap.Check) && (gap.Column != "" || gap.Check == profile.CheckJSON) {
			columns[shape.KeyOf(gap.Column)] = true
		}
	}
	return int64(len(columns))
}
