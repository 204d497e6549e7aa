package glue

import (
	"context"

	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/catalog"
	"lakesweep/internal/shape"
	"lakesweep/internal/source"
	"lakesweep/internal/source/glue/glueapi"
)

// CatalogOnly is the source of `coordinator catalog`. It yields no files, and only
// has declarations. It implements source.Catalog, and is good for one run.
type CatalogOnly struct {
	database
	// Tables is --table.
	Tables source.TableGlobs
	// wholeAccount counts the other databases' partitions too, for the account's quota.
	wholeAccount bool
	// counted means that every table and partition was counted.
	counted bool
}

// NewCatalogOnly makes no call.
func NewCatalogOnly(client *glueapi.Client, wholeAccount bool) *CatalogOnly {
	return &CatalogOnly{database: database{client: client}, wholeAccount: wholeAccount}
}

// List implements source.Source. It only reads the tables' entries.
func (c *CatalogOnly) List(ctx context.Context, _ func(source.Piece) error) (survey source.Survey, err error) {
	c.counted, err = c.open(ctx)
	c.choose(c.Tables)
	return survey, err
}

// tableAudit is what was kept of one table's partitions as they streamed by.
type tableAudit struct {
	judge *catalog.Judge
	log   rules.Log
	// partitions counts them all, and counted says that the count is whole.
	partitions int64
	counted    bool
	// atFault and storages describe only those that break a rule.
	atFault  []*profile.Partition
	storages []*catalog.Storage
}

// Declarations implements source.Catalog.
func (c *CatalogOnly) Declarations(ctx context.Context, widening shape.Widening) *source.Declarations {
	audits := make([]*tableAudit, len(c.tables))
	for i, table := range c.tables {
		audits[i] = &tableAudit{judge: catalog.NewJudge(table, widening)}
	}
	// Only the context ends this early, which is reported below.
	_ = eachTable(ctx, audits, func(ctx context.Context, audit *tableAudit) error {
		c.fetchTable(ctx, audit)
		return nil
	})

	partitions := map[string]int64{}
	var inAccount int64
	for _, audit := range audits {
		partitions[audit.judge.Table.Name] = audit.partitions
		inAccount += audit.partitions
		c.counted = c.counted && audit.counted
	}
	if c.wholeAccount {
		elsewhere, err := c.client.CountOtherPartitions(ctx)
		c.succeeded("", err)
		inAccount += elsewhere
	}
	found := logs{}
	c.auditDatabase(ctx, found, inAccount)

	incomplete := c.takeFailures(ctx)
	if ctx.Err() != nil {
		c.counted = false
		incomplete = append(incomplete, "The run ended early: "+context.Cause(ctx).Error()+".")
	}
	judge := func(lake source.Audited, report func(string, *rules.Log)) {
		for _, audit := range audits {
			audit.report(report)
		}
		if c.counted {
			c.judgeCounts(found, lake.Earlier, catalog.Census{At: lake.Now, Partitions: partitions})
		}
		found.report(report)
	}
	return &source.Declarations{
		Judge:      judge,
		Checked:    []string{checkedWithoutFiles},
		Notes:      []string{"No file was read. To hold the files to the catalog too, sweep the same address."},
		Incomplete: incomplete,
		Requests:   c.client.Calls(),
		Partitions: partitions,
	}
}

// fetchTable streams a table's partitions, and keeps only those at fault.
func (c *CatalogOnly) fetchTable(ctx context.Context, audit *tableAudit) {
	table := audit.judge.Table
	c.auditEntry(ctx, audit.judge, &audit.log)
	if !table.HasPartitions() {
		audit.counted = true
		return
	}
	err := c.client.Partitions(ctx, table, func(p catalog.RegisteredPartition) {
		audit.partitions++
		if len(audit.judge.Partition(p)) > 0 {
			audit.atFault = append(audit.atFault, c.withoutFiles(table, p.Path))
			audit.storages = append(audit.storages, p.Storage)
		}
	})
	audit.counted = c.succeeded(table.Name, err)
	audit.log.Blame(rules.Fault{Changes: catalog.TablePartitions.Judge(audit.partitions)})
}

func (a *tableAudit) report(report func(string, *rules.Log)) {
	name := a.judge.Table.Name
	report(name, &a.log)
	rankByTime(a.atFault)
	log := &rules.Log{}
	for i, p := range a.atFault {
		changes := a.judge.Partition(catalog.RegisteredPartition{Path: p.KeyPath, Storage: a.storages[i]})
		log.Blame(rules.Fault{Partition: p, Changes: changes})
		reportIfFull(name, log, len(a.atFault)-1-i, report)
	}
	a.atFault, a.storages = nil, nil
	report(name, log)
}
