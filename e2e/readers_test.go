//go:build unix

package e2e

import "testing"

func TestReadersOnAFleetAndInEveryReport(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	putParquet(t, folder, "old/f", "id int32; at timestamp(ns, utc)")
	putParquet(t, folder, "new/f", "id int64; at timestamp(ns, utc); note string")
	queue := startNATS(t).ClientURL()
	worker(t, "--nats", queue, "--allow", folder)
	args := []string{folder + "/new", "--source", folder + "/old"}
	args = append(args, "--reader", "Spark,trino,athena", "--reader", "pyarrow")

	markdown, html := tempPath(t, "report.md"), tempPath(t, "report.html")
	run := sweep(t, append([]string{"--nats", queue, "--out", markdown, "--out", html}, args...)...).wantReport("fail",
		"fail reader.breaks at x1", "fail reader.breaks id x1", "warn column.added note x1", "info type.widened id x1")
	if got := run.Findings[0].Readers; len(got) != 4 || got["spark"] != "fails" || got["pyarrow"] != "fine" {
		t.Errorf("the readers of nanoseconds: %v", got)
	}
	text := coordinator(t, append([]string{"sweep"}, args...)...).wantExit(1).stdout.String()
	mustContain(t, text, "spark: fails, trino: fails")
	// The last reader's remedy lies beyond the length at which a message is cut.
	for _, report := range []string{text, readFile(markdown), readFile(html)} {
		mustContain(t, report, "nanosAsLong", "permissive", "or with a schema that declares int64")
		mustContain(t, report, "Not all of the target is read well", "by columns and types only", "files together")
	}
}

func TestAnUnknownReaderIsRefused(t *testing.T) {
	t.Parallel()
	for _, names := range []string{"spark,hive", ""} {
		sweep(t, healthyLake(t, 1, 1), "--reader", names).
			wantExit(2, "--reader", "spark, trino, athena, duckdb, pyarrow")
	}
}
