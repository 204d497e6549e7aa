package glue_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/policy"
	"lakesweep/internal/rules/catalog"
	"lakesweep/internal/shape"
	"lakesweep/internal/source/glue"
	"lakesweep/internal/source/glue/glueapi"
	"lakesweep/internal/source/glue/gluefake"
	"lakesweep/internal/state"
	"lakesweep/internal/store"
	"lakesweep/internal/sweep"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Isolate()
	os.Exit(m.Run())
}

const (
	usualColumns = "id bigint; name string"
	safeCrawler  = `{"Version":1.0,"CrawlerOutput":{"Partitions":{"AddOrUpdateBehavior":"InheritFromTable"}},` +
		`"Grouping":{"TableGroupingPolicy":"CombineCompatibleSchemas"}}`
	firstAvro    = `{"type":"record","name":"r","fields":[{"name":"id","type":"long"}]}`
	optionalAvro = `{"type":"record","name":"r","fields":[{"name":"id","type":"long"},` +
		`{"name":"name","type":["null","string"],"default":null}]}`
	requiredAvro = `{"type":"record","name":"r","fields":[{"name":"id","type":"long"},` +
		`{"name":"name","type":"string"}]}`
)

// table is a Parquet table below root, partitioned by dt if it has days.
func table(root, name string, days ...string) gluefake.Table {
	storage := gluefake.Storage{Format: shape.Parquet, Columns: usualColumns, Location: root + "/" + name + "/"}
	t := gluefake.Table{Name: name, Storage: storage}
	for _, day := range days {
		t.Keys = []string{"dt"}
		t.Partitions = append(t.Partitions, gluefake.Partition{Values: []string{day}})
	}
	return t
}

// soundCatalog is a near miss of every rule that needs no files.
func soundCatalog() gluefake.Catalog {
	orders := table("s3://b", "orders", "9", "10", "11")
	orders.Earlier = []gluefake.Storage{{Columns: "id bigint"}}
	orders.Schema, orders.SchemaVersion = "orders", 2
	orders.Partitions[1].Columns = "ID bigint; Name varchar(9)"

	view := table("", "recent")
	view.Type = "VIRTUAL_VIEW"
	view.Earlier = []gluefake.Storage{{Columns: "id date"}}

	iceberg := table("s3://b", "ice", "1")
	iceberg.Parameters = map[string]string{"table_type": "ICEBERG"}
	iceberg.Earlier = []gluefake.Storage{{Columns: "id bigint; title string"}}

	year := table("s3://b/logs", "year_2017")
	return gluefake.Catalog{
		Tables: []gluefake.Table{orders, view, iceberg, year},
		Crawlers: []gluefake.Crawler{
			{Name: "nightly", Path: "s3://b/orders", Update: "LOG", Configuration: safeCrawler},
		},
		Schemas: []gluefake.Schema{
			{Name: "orders", Format: "AVRO", Mode: "BACKWARD", Versions: []string{firstAvro, optionalAvro}},
		},
	}
}

// faultyCatalog trips the rules that need no files.
func faultyCatalog() gluefake.Catalog {
	c := soundCatalog()
	orders := &c.Tables[0]
	orders.Partitions[0].Columns = "id bigint"
	orders.Partitions[1].Columns = "id string; name string"
	orders.Partitions[2].SerDe = map[string]string{"parquet.column.index.access": "true"}
	orders.Earlier[0].Columns = "id bigint; title string"
	c.Tables = append(c.Tables, table("s3://b/logs", "year_2018"))
	c.Crawlers[0].Delete = "DELETE_FROM_DATABASE"
	c.Schemas[0].Versions[1] = requiredAvro
	return c
}

const (
	ordersFaults = "orders fail partition_schema id dt=10; orders fail registry name; orders fail serde dt=11; " +
		"orders info partition_stale name dt=9; orders warn crawler; orders warn version title"
	splitFault = "year_2017 fail split_table"
)

// auditOf does what `coordinator catalog` does, for the client's database or table.
func auditOf(
	ctx context.Context, client *glueapi.Client, wholeAccount bool, stored *state.Store,
) (*outcome.Run, error) {
	req := &request.Request{
		Purpose: request.AuditCatalog,
		Heading: *outcome.NewRun("catalog", "test", time.Now()),
		Target:  glue.NewCatalogOnly(client, wholeAccount),
		Policy:  policy.Default(),
	}
	result, err := sweep.Run(ctx, req, sweep.Services{State: stored})
	if err != nil {
		return nil, err
	}
	return result.Report, nil
}

func audit(t testing.TB, server *gluefake.Server, path string) *outcome.Run {
	return testenv.Must(auditOf(t.Context(), gluefake.Connect(t, server.Start(t), path), false, nil))
}

// summary spells findings as "TABLE SEVERITY RULE COLUMN EXAMPLES", with examples relative to the table.
func summary(findings []finding.Finding) string {
	var lines []string
	for _, f := range findings {
		examples := strings.ReplaceAll(strings.Join(f.Examples, ","), f.Table+"/", "")
		rule := strings.TrimPrefix(string(f.Rule), "catalog.")
		line := fmt.Sprint(f.Table, " ", f.Severity, " ", rule, " ", f.Column, " ", examples)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func expect(t testing.TB, run *outcome.Run, verdict finding.Verdict, want string) {
	t.Helper()
	if got := summary(run.Findings); got != want || run.Verdict != verdict {
		t.Errorf("got %s %q\nwant %s %q\nincomplete: %q", run.Verdict, got, verdict, want, run.Incomplete)
	}
}

func TestASoundCatalogPasses(t *testing.T) {
	run := audit(t, &gluefake.Server{Catalog: soundCatalog()}, "lake")
	expect(t, run, finding.Passed, "")
	if run.TableCount != 4 || run.PartitionCount != 3 || len(run.NotChecked) != 2 {
		t.Errorf("%d tables, %d partitions, gaps %v", run.TableCount, run.PartitionCount, run.NotChecked)
	}
}

func TestPagingCannotChangeTheAnswer(t *testing.T) {
	for _, server := range []*gluefake.Server{
		{},
		{PageSize: 1},
		{PageSize: 1, EmptyPages: true},
		{PageSize: 2, IgnoreSegments: true},
	} {
		server.Catalog = faultyCatalog()
		expect(t, audit(t, server, "lake"), finding.Failed, ordersFaults+"; "+splitFault)
	}
}

func TestOneTable(t *testing.T) {
	run := audit(t, &gluefake.Server{Catalog: faultyCatalog()}, "lake/Orders")
	expect(t, run, finding.Failed, ordersFaults)
	if said := run.Findings[4].Message; !strings.Contains(said, "2026-03-02 12:00 UTC by "+gluefake.Author) {
		t.Errorf("the version's finding says %q", said)
	}
	faults := 0
	for range run.Details.Faults() {
		faults++
	}
	if faults != 5 {
		t.Errorf("the evidence has %d faults", faults)
	}
	run = audit(t, &gluefake.Server{Catalog: faultyCatalog()}, "lake/year_2018")
	expect(t, run, finding.Failed, "year_2018 fail split_table")
}

func TestEachDeniedCallIsNamedAndLeavesTheRunIncomplete(t *testing.T) {
	for call := 1; ; call++ {
		denied := ""
		denyOneCall := func(action string, n int) string {
			if n != call {
				return ""
			}
			denied = action
			return "AccessDeniedException"
		}
		run := audit(t, &gluefake.Server{Catalog: soundCatalog(), PageSize: 2, Refuse: denyOneCall}, "lake")
		if denied == "" { // the audit makes fewer calls than this
			expect(t, run, finding.Passed, "")
			return
		}
		expect(t, run, finding.Incomplete, "")
		if len(run.Incomplete) != 1 || !strings.HasPrefix(run.Incomplete[0], "glue:"+denied+" was denied") {
			t.Errorf("denying %s gave %q", denied, run.Incomplete)
		}
	}
}

func TestTheAuditGoesOnAfterADeniedCall(t *testing.T) {
	run := audit(t, &gluefake.Server{Catalog: faultyCatalog(), Refuse: gluefake.Deny("GetTableVersions")}, "lake")
	expect(t, run, finding.Failed, strings.TrimSuffix(ordersFaults, "; orders warn version title")+"; "+splitFault)
	const tables = "for 4 tables (ice, orders, year_2017 and 1 more)"
	if len(run.Incomplete) != 1 || !strings.Contains(run.Incomplete[0], tables) {
		t.Errorf("incomplete: %q", run.Incomplete)
	}
}

func TestNothingToCheck(t *testing.T) {
	expect(t, audit(t, &gluefake.Server{}, "lake"), finding.Incomplete, "")
	endpoint := (&gluefake.Server{Catalog: soundCatalog()}).Start(t)
	for _, path := range []string{"lagoon", "lake/ordres"} {
		_, err := auditOf(t.Context(), gluefake.Connect(t, endpoint, path), false, nil)
		if !badrequest.Is(err) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAnInterruptIsIncomplete(t *testing.T) {
	for _, during := range []string{"GetTables", "GetPartitions", "GetCrawlers"} {
		ctx, cancel := context.WithCancel(t.Context())
		server := &gluefake.Server{Catalog: soundCatalog(), Refuse: func(action string, _ int) string {
			if action == during {
				cancel()
			}
			return ""
		}}
		run := testenv.Must(auditOf(ctx, server.Client(t), false, nil))
		if len(run.Incomplete) != 1 {
			t.Errorf("during %s: %q", during, run.Incomplete)
		}
		expect(t, run, finding.Incomplete, "")
		cancel()
	}
}

func TestRegistryHistory(t *testing.T) {
	for _, c := range []struct {
		name          string
		versions      []string
		checkpoint    int
		tableRefersTo int
		want          string
	}{
		{"a break before the checkpoint", []string{firstAvro, requiredAvro, requiredAvro}, 2, 3, ""},
		{"a break across a deleted version", []string{firstAvro, "", requiredAvro}, 1, 3, "orders fail registry name"},
		{"a reference to a deleted version", []string{firstAvro, ""}, 1, 2, "orders fail registry"},
	} {
		account := soundCatalog()
		account.Schemas[0].Versions = c.versions
		account.Schemas[0].Checkpoint = c.checkpoint
		account.Tables[0].SchemaVersion = c.tableRefersTo
		if got := summary(audit(t, &gluefake.Server{Catalog: account}, "lake").Findings); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// lowerQuota sets a quota's limit for one test.
func lowerQuota(t *testing.T, quota *catalog.Quota, limit int64) {
	was := quota.Limit
	quota.Limit = limit
	t.Cleanup(func() { quota.Limit = was })
}

func TestQuotasAreCounted(t *testing.T) {
	account := soundCatalog()
	account.Schemas = append(account.Schemas, gluefake.Schema{Name: "unused", Versions: make([]string, 7997)})
	account.Others = map[string][]gluefake.Table{"other": {table("s3://b", "more", "1", "2", "3", "4", "5")}}
	lowerQuota(t, &catalog.AccountPartitions, 10)
	expect(t, audit(t, &gluefake.Server{Catalog: account}, "lake/orders"), finding.Passed, "")
	client := (&gluefake.Server{Catalog: account}).Client(t)
	expect(t, testenv.Must(auditOf(t.Context(), client, true, nil)), finding.Passed, "warn quota")

	account.Schemas[1].Versions = make([]string, 7998)
	lowerQuota(t, &catalog.TablePartitions, 3)
	lowerQuota(t, &catalog.TableVersions, 2)
	run := audit(t, &gluefake.Server{Catalog: account}, "lake")
	expect(t, run, finding.Passed, "ice warn quota; orders warn quota; orders warn quota; warn quota")
}

func TestCountsNeedAWholeRun(t *testing.T) {
	stored := testenv.Must(state.Open(t.Context(), &store.Stores{}, testenv.Must(store.Parse(t.TempDir()))))
	next := func(server *gluefake.Server) *outcome.Run {
		return testenv.Must(auditOf(t.Context(), server.Client(t), false, stored))
	}
	larger := gluefake.Catalog{Tables: []gluefake.Table{table("s3://b", "orders", "8", "9", "10", "11")}}
	expect(t, next(&gluefake.Server{Catalog: larger}), finding.Passed, "")
	denied := &gluefake.Server{Catalog: soundCatalog(), Refuse: gluefake.Deny("GetPartitions")}
	expect(t, next(denied), finding.Incomplete, "")
	expect(t, next(&gluefake.Server{Catalog: soundCatalog()}), finding.Passed, "orders warn count; warn count")
}

// retyped is a catalog of one table, whose every partition declares another type for id.
func retyped(partitions int) gluefake.Catalog {
	events := table("s3://b", "events")
	events.Keys = []string{"shard", "dt"}
	events.Generated = partitions
	events.Generate = func(i int) gluefake.Partition {
		day := gluefake.Epoch.AddDate(0, 0, i/1000).Format("2006-01-02")
		shard := strconv.Itoa(i%1000 - i/1000*2 + 5000)
		storage := gluefake.Storage{Columns: "id string; name string"}
		return gluefake.Partition{Values: []string{shard, day}, Storage: storage}
	}
	return gluefake.Catalog{Tables: []gluefake.Table{events}}
}

func TestOneFaultInEveryPartitionIsOneFinding(t *testing.T) {
	run := audit(t, &gluefake.Server{Catalog: retyped(10_000)}, "lake/events")
	if len(run.Findings) != 1 {
		t.Fatalf("got %+v", run.Findings)
	}
	if f := run.Findings[0]; f.Partitions != 10_000 || f.FirstPartition != "shard=5000/dt=2026-03-01" {
		t.Errorf("got %+v", f)
	}
}

func TestASweepCountsEachOfManyDanglingPartitionsOnce(t *testing.T) {
	account := retyped(10_000)
	account.Tables[0].Location = t.TempDir()
	run, _ := coordinator(t, (&gluefake.Server{Catalog: account}).Start(t), "sweep", "glue://lake/events")
	if len(run.Findings) != 2 {
		t.Fatalf("got %+v", run.Findings)
	}
	for _, f := range run.Findings {
		if f.Partitions != 10_000 || f.FirstPartition != "shard=5000/dt=2026-03-01" {
			t.Errorf("got %+v", f)
		}
	}
}

func TestTheDocumentedPolicyIsTheLeastThatWorks(t *testing.T) {
	page := testenv.Must(os.ReadFile(testenv.Root("docs", "glue.md")))
	var allowed []string
	for _, action := range regexp.MustCompile(`"glue:(\w+)"`).FindAllSubmatch(page, -1) {
		allowed = append(allowed, string(action[1]))
	}
	called := map[string]int{}
	for _, path := range []string{"lake", "lake/orders"} {
		server := &gluefake.Server{Catalog: faultyCatalog()}
		audit(t, server, path)
		maps.Copy(called, server.Calls())
	}
	slices.Sort(allowed)
	if !slices.Equal(allowed, slices.Sorted(maps.Keys(called))) {
		t.Errorf("the policy allows %v, but the calls are %v", allowed, called)
	}
}
