package glue

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"lakesweep/internal/finding"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/catalog"
	"lakesweep/internal/source/glue/glueapi"
)

// checkedWithoutFiles says what the rules that need no files look at.
const checkedWithoutFiles = "each Glue table against its partitions, its versions and its registry schema; " +
	"split tables, crawlers and quotas"

// auditEntry applies the rules about a table's own entry: its registry schema and
// its history. It comes before the others, since the registry may give the columns.
func (d *database) auditEntry(ctx context.Context, judge *catalog.Judge, log *rules.Log) {
	table := judge.Table
	if table.Reference != nil {
		d.auditRegistry(ctx, judge, log)
	}
	judge.RecordGaps(log)
	log.Blame(rules.Fault{Changes: judge.DuplicateColumns()})
	if kind := table.Kind(); kind == catalog.View || kind == catalog.Link {
		return
	}
	versions, err := d.client.Versions(ctx, table.Name)
	// Iceberg makes a version with each commit, so it is the likeliest to reach the quota.
	log.Blame(rules.Fault{Changes: catalog.TableVersions.Judge(int64(len(versions)))})
	if d.succeeded(table.Name, err) && table.Kind().DescribesFiles() {
		log.Blame(rules.Fault{Changes: judge.Versions(versions)})
	}
}

func (d *database) auditRegistry(ctx context.Context, judge *catalog.Judge, log *rules.Log) {
	id, version, err := d.client.ReferencedVersion(ctx, *judge.Table.Reference)
	if lost, is := errors.AsType[*glueapi.CallError](err); is && errors.Is(err, glueapi.ErrNotFound) {
		log.Blame(rules.Fault{Changes: catalog.LostSchema(lost.Message)})
		return
	}
	if !d.succeeded(judge.Table.Name, err) {
		return
	}
	judged := d.schema(ctx, id)
	if d.succeeded(judge.Table.Name, judged.err) {
		log.Faults = append(log.Faults, judged.log.Faults...)
		for gap, n := range judged.log.Gaps {
			log.Skip(gap, n)
		}
	}
	judge.Registry(log, version, judged.schema)
}

// judgedSchema is a registry schema and the faults of its history, or an error.
type judgedSchema struct {
	schema *catalog.Schema
	log    *rules.Log
	err    error
}

// schema reads and judges a registry schema once, however many tables refer to it.
func (d *database) schema(ctx context.Context, id catalog.SchemaID) judgedSchema {
	d.mu.Lock()
	if d.schemas == nil {
		d.schemas = map[catalog.SchemaID]func() judgedSchema{}
	}
	if d.schemas[id] == nil {
		d.schemas[id] = sync.OnceValue(func() judgedSchema {
			schema, err := d.client.Schema(ctx, id)
			if err != nil {
				return judgedSchema{err: err}
			}
			return judgedSchema{schema: schema, log: catalog.JudgeSchema(schema)}
		})
	}
	once := d.schemas[id]
	d.mu.Unlock()
	return once()
}

// logs holds each table's log. That of "" is the database's.
type logs map[string]*rules.Log

func (l logs) of(table string) *rules.Log {
	if l[table] == nil {
		l[table] = &rules.Log{}
	}
	return l[table]
}

func (l logs) blame(table string, changes []finding.Change) {
	l.of(table).Blame(rules.Fault{Changes: changes})
}

func (l logs) report(report func(table string, log *rules.Log)) {
	for _, table := range slices.Sorted(maps.Keys(l)) {
		report(table, l[table])
	}
}

// faultsAtOnce is how many faults wait to be reported, after which they take less room.
const faultsAtOnce = 4096

// reportIfFull leaves the log's gaps and counts for its last report.
func reportIfFull(table string, log *rules.Log, toCome int, report func(string, *rules.Log)) {
	if len(log.Faults) >= faultsAtOnce {
		report(table, &rules.Log{Faults: log.Faults, ToCome: toCome})
		log.Faults = log.Faults[:0]
	}
}

// auditDatabase applies the rules that span tables, given the partitions counted in the account.
func (d *database) auditDatabase(ctx context.Context, found logs, partitions int64) {
	if len(d.tables) == 0 {
		return
	}
	d.auditSplits(ctx, found)
	d.auditCrawlers(ctx, found)
	found.blame(d.subject(), catalog.AccountPartitions.Judge(partitions))
	if len(d.schemas) == 0 {
		return
	}
	versions, err := d.client.RegistryVersions(ctx)
	found.blame(d.subject(), catalog.RegistryVersions.Judge(versions))
	if errors.Is(err, glueapi.ErrUnsupported) {
		const why = "the Region's registry versions were not counted, since this endpoint cannot list them"
		catalog.Skip(found.of(d.subject()), why, 1)
	} else {
		d.succeeded("", err)
	}
}

func (d *database) judgeCounts(found logs, earlier []catalog.Census, now catalog.Census) {
	for table, changes := range catalog.JudgeCounts(earlier, now) {
		found.blame(cmp.Or(table, d.subject()), changes)
	}
}

// subject is the table that the address names, or "" for a database.
func (d *database) subject() string {
	if d.client.Table == "" || len(d.tables) == 0 {
		return ""
	}
	return d.tables[0].Name
}

func (d *database) auditSplits(ctx context.Context, found logs) {
	siblings, subject := slices.Concat(d.tables, d.passedOver), d.subject()
	if subject != "" && d.tables[0].MayBeSplit() {
		var err error
		siblings, err = d.client.Tables(ctx)
		d.succeeded("", err)
	}
	for _, split := range catalog.JudgeSplits(siblings) {
		if subject == "" {
			found.blame(split.Tables[0], []finding.Change{split.Change})
		} else if slices.Contains(split.Tables, subject) {
			found.blame(subject, []finding.Change{split.Change})
		}
	}
}

// auditCrawlers makes one finding of a crawler: its table's if it writes only one, or else the database's.
func (d *database) auditCrawlers(ctx context.Context, found logs) {
	crawlers, err := d.client.Crawlers(ctx)
	d.succeeded("", err)
	for _, crawler := range crawlers {
		written := slices.DeleteFunc(slices.Concat(d.tables, d.passedOver), func(t *catalog.Table) bool {
			return !crawler.Writes(d.client.Database, t)
		})
		if len(written) == 1 {
			found.blame(written[0].Name, catalog.JudgeCrawler(crawler))
		} else if d.subject() == "" && crawler.Writes(d.client.Database, nil) {
			found.blame("", catalog.JudgeCrawler(crawler))
		}
	}
}
