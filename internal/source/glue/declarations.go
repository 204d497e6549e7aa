package glue

import (
	"context"
	"slices"

	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/catalog"
	"lakesweep/internal/shape"
	"lakesweep/internal/source"
)

// Declarations implements source.Catalog.
func (l *Lister) Declarations(ctx context.Context, widening shape.Widening) *source.Declarations {
	found := logs{}
	var partitions int64
	for _, t := range l.listings {
		found[t.table.Name] = &rules.Log{}
		t.judge = catalog.NewJudge(t.table, widening)
		partitions += t.registered
	}
	// Only the context ends this early, which is reported below.
	_ = eachTable(ctx, l.listings, func(ctx context.Context, t *listing) error {
		l.auditEntry(ctx, t.judge, found[t.table.Name])
		return nil
	})
	l.auditDatabase(ctx, found, partitions)

	incomplete := l.takeFailures(ctx)
	if ctx.Err() != nil {
		incomplete = append(incomplete, "The catalog's audit ended early: "+context.Cause(ctx).Error()+".")
	}
	judge := func(lake source.Audited, report func(string, *rules.Log)) {
		for _, t := range l.listings {
			t.audit(found[t.table.Name], lake.Tables[t.table.Name])
		}
		l.auditCounts(found, lake)
		found.report(report)
	}
	checked := []string{"every file against its Glue table", checkedWithoutFiles}
	return &source.Declarations{Judge: judge, Checked: checked, Incomplete: incomplete}
}

// auditCounts counts as a sweep's report does: the tables and partitions that have files.
func (l *Lister) auditCounts(found logs, lake source.Audited) {
	unsure := slices.ContainsFunc(l.listings, func(t *listing) bool { return t.unsure })
	if len(lake.Earlier) == 0 || l.survey.Selective || unsure {
		return
	}
	now := catalog.Census{At: lake.Now, Partitions: map[string]int64{}}
	for name, timeline := range lake.Tables {
		now.Partitions[name] = int64(len(timeline.Partitions()))
	}
	l.judgeCounts(found, lake.Earlier, now)
}

// audit applies the rules about a table's partitions and files.
func (t *listing) audit(log *rules.Log, timeline rules.Timeline) {
	log.Blame(rules.Fault{Changes: catalog.TablePartitions.Judge(t.registered)})
	if !t.table.Kind().DescribesFiles() {
		return
	}
	if t.rootIsFile {
		log.Blame(rules.Fault{Changes: catalog.LocationIsFile})
	}
	read := map[string]*profile.Partition{}
	for _, p := range timeline.Partitions() {
		read[p.KeyPath] = p
	}
	storages := map[*profile.Partition]*catalog.Storage{}
	var unread, unclaimed []*profile.Partition
	// Each partition without files has a fault, and growing the log by steps would hold it twice.
	log.Faults = slices.Grow(log.Faults, max(len(t.members)-len(read), 0))
	for i, m := range t.members {
		t.members[i] = nil // a million of them would outweigh their faults
		p := read[m.Path]
		if p == nil {
			p = t.withoutFiles(t.table, m.Path)
			unread = append(unread, p)
		} else if m.Storage != t.table.Storage {
			storages[p] = m.Storage
		}
		if m.isFile {
			log.Blame(rules.Fault{Partition: p, Changes: catalog.LocationIsFile})
		}
		if !m.hasFiles && !t.unsure {
			log.Blame(rules.Fault{Partition: p, Changes: t.judge.Dangling(m.RegisteredPartition)})
		} else if t.table.Partitioned() {
			log.Blame(rules.Fault{Partition: p, Changes: t.judge.Partition(m.RegisteredPartition)})
		}
	}
	for folder := range t.unclaimed {
		unclaimed = append(unclaimed, t.withoutFiles(t.table, folder))
	}
	rankByTime(unread)
	rules.NewTimeline(unclaimed)
	if t.table.Kind() == catalog.Plain {
		t.judge.Unregistered(log, unclaimed)
	} else if len(unclaimed) > 0 {
		catalog.Skip(log, "folders that its projection does not reach were not read", int64(len(unclaimed)))
	}
	t.judge.Files(log, catalog.Lake{
		Timeline: timeline, HasNewerPartitions: t.outdated,
		StorageOf: func(p *profile.Partition) *catalog.Storage { return storages[p] },
	})
}
