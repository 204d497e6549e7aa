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
			t.audit(found[t.table.Name], lake.Tables[t.table.Name], report)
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

// audit applies the rules about a table's partitions and files. It reports the log whenever that is full.
func (t *listing) audit(log *rules.Log, timeline rules.Timeline, report func(string, *rules.Log)) {
	log.Blame(rules.Fault{Changes: catalog.TablePartitions.Judge(t.registered)})
	if !t.table.Kind().DescribesFiles() {
		return
	}
	if t.rootIsFile {
		log.Blame(rules.Fault{Changes: catalog.LocationIsFile})
	}
	matched, storages := t.matchMembers(timeline)
	for i, m := range matched {
		registered := catalog.RegisteredPartition{Path: m.partition.KeyPath, Storage: m.storage}
		if m.isFile {
			log.Blame(rules.Fault{Partition: m.partition, Changes: catalog.LocationIsFile})
		}
		if !m.hasFiles && !t.unsure {
			log.Blame(rules.Fault{Partition: m.partition, Changes: t.judge.Dangling(registered)})
		} else if t.table.Partitioned() {
			log.Blame(rules.Fault{Partition: m.partition, Changes: t.judge.Partition(registered)})
		}
		reportIfFull(t.table.Name, log, len(matched)-1-i, report)
	}
	var unclaimed []*profile.Partition
	for folder := range t.unclaimed {
		unclaimed = append(unclaimed, t.withoutFiles(t.table, folder))
	}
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

// matchedMember is a member with the partition that a finding names.
type matchedMember struct {
	partition        *profile.Partition
	storage          *catalog.Storage
	hasFiles, isFile bool
}

// matchMembers replaces the members. It also returns the storage of each partition
// that was read, unless that is the table's.
func (t *listing) matchMembers(timeline rules.Timeline) ([]matchedMember, map[*profile.Partition]*catalog.Storage) {
	read := map[string]*profile.Partition{}
	for _, p := range timeline.Partitions() {
		read[p.KeyPath] = p
	}
	storages := map[*profile.Partition]*catalog.Storage{}
	matched := make([]matchedMember, len(t.members))
	unread := make([]*profile.Partition, 0, max(len(t.members)-len(read), 0))
	for i, m := range t.members {
		t.members[i] = nil // there may be a million
		p := read[m.Path]
		if p == nil {
			p = t.withoutFiles(t.table, m.Path)
			unread = append(unread, p)
		} else if m.Storage != t.table.Storage {
			storages[p] = m.Storage
		}
		matched[i] = matchedMember{p, m.Storage, m.hasFiles, m.isFile}
	}
	t.members = nil
	rankByTime(unread)
	return matched, storages
}
