package cli

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/check"
	"lakesweep/internal/finding"
	"lakesweep/internal/store"
	"lakesweep/internal/sweep"
	"lakesweep/internal/sweep/collect"
	"lakesweep/internal/sweep/request"
)

// sweepFlags are those of every command that sends files to workers.
type sweepFlags struct {
	runFlags
	scope                        scopeFlags
	fleet                        fleetFlags
	source, contract             string
	checks, columns, jsonColumns []string
	incremental, countRows       bool
	rate                         float64
	readers                      readerFlag
}

const natsUsage = "send the reading to the workers on the NATS server at this `URL`"

func (f *sweepFlags) registerReading(command *cobra.Command) {
	f.scope.register(command)
	f.fleet.register(command, natsUsage)
	command.Flags().StringArrayVar(&f.jsonColumns, "json-column", nil,
		"treat the Parquet column `NAME` as JSON documents (repeatable)")
}

func (f *sweepFlags) registerChecks(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.checks, "check", nil, "further `CHECKS`: "+strings.Join(check.All.Names(), ", "))
	flags.StringArrayVar(&f.columns, "column", nil,
		"a column `NAME` for --check "+checksWithColumns()+" (repeatable; default: every number)")
	completeWith(command, "check", check.All.Names()...)
}

func takesColumns(c *check.Check) bool { return c.Columns != nil }

func checksWithColumns() string { return strings.Join(check.All.Where(takesColumns).Names(), " or ") }

func sweepCommand(a *app) *cobra.Command {
	f := &sweepFlags{}
	command := &cobra.Command{
		Use:   "sweep TARGET",
		Short: "Check a lake against its history, its source or a contract",
		Long: `Check every file of a lake, and give one verdict.

Alone, a lake is held to its own history. With --source each partition is held to the
one it was rewritten from, and with --contract every file to a contract.

A lake is a folder, one file, file://, s3://BUCKET/PREFIX, gs://, azblob://, abfss://,
glue://DATABASE[/TABLE] or iceberg://NAMESPACE[/TABLE]?catalog=URL.

Exit codes: 0 pass, 1 fail, 2 the request is wrong, 3 incomplete.`,
		Example: `  coordinator sweep ./lake
  coordinator sweep s3://new/events --source s3://old/events --check stats --out report.html
  coordinator sweep s3://lake --state s3://audit/lake --incremental --where 'time<today'
  coordinator sweep s3://lake --nats nats://nats:4222 --redis redis://redis:6379`,
		Args: oneArgument("lake"),
		RunE: a.action(func(ctx context.Context, args []string) (finding.Verdict, error) {
			return a.sweep(ctx, sweepUse{"sweep", request.Judge, (*run).writeReports}, args[0], f)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.source, "source", "", "the `LAKE` that the target was rewritten from")
	flags.StringVar(&f.contract, "contract", "", "an ODCS contract, or a data `FILE` whose shape serves as one")
	f.registerChecks(command)
	f.readers.register(command)
	f.register(command)
	flags.BoolVar(&f.incremental, "incremental", false, "with --state, read only the partitions that changed")
	f.registerReading(command)
	return command
}

// sweepUse is what one command does with a sweep.
type sweepUse struct {
	command  string
	purpose  request.Purpose
	conclude func(*run, context.Context, *sweep.Result) (finding.Verdict, error)
}

func (a *app) sweep(ctx context.Context, use sweepUse, target string, f *sweepFlags) (finding.Verdict, error) {
	// The run begins even if a lake is misnamed, since that clears an earlier run's reports.
	lakes, misnamed := nameLakes(target, f.source)
	reads := inputs{lakes: lakes.folders(), exclude: f.scope.exclude, files: []string{f.contract, f.scope.manifest}}
	reads.target = lakes.target.text
	ctx, r, err := a.begin(ctx, use.command, &f.runFlags, reads)
	if err != nil {
		return finding.Incomplete, err
	}
	defer r.end()
	if misnamed != nil {
		return finding.Incomplete, misnamed
	}

	req := r.newRequest(use.purpose)
	req.Heading.Target, req.Heading.Source = lakes.target.text, lakes.source.text
	req.VersionsIdentifyFiles = lakes.mayShareFiles()
	result, err := r.sweep(ctx, req, f)
	if badrequest.Is(err) {
		return finding.Incomplete, err
	}
	if err != nil {
		// A service that is out of reach still gets its report.
		result = sweep.NotStarted(ctx, req, err, r.state)
	}
	defer result.Close()
	return use.conclude(r, ctx, result)
}

// sweep completes the request from the flags, and runs it.
func (r *run) sweep(ctx context.Context, req *request.Request, f *sweepFlags) (*sweep.Result, error) {
	if err := r.applyFlags(ctx, req, f); err != nil {
		return nil, err
	}
	fleet, err := f.fleet.open(r.app)
	if err != nil {
		return nil, err
	}
	defer fleet.close()
	lakes, err := r.openLakes(ctx, &req.Heading)
	if err != nil {
		return nil, err
	}
	req.Target, req.Source, req.Scope = lakes.target, lakes.source, lakes.scope

	services := r.services()
	leave, err := fleet.join(ctx, r.app, &services)
	if err != nil {
		return nil, err
	}
	leave = sync.OnceFunc(leave)
	defer leave()
	// What an embedded worker remembers is then freed for judging.
	services.Collected = func() { go leave() }
	req.Heading.Fleet = services.Fleet.Remote
	services.Fleet.Rate = f.rate
	services.Fleet.Local = fleet.localProcessor(r.app).ProcessWatched
	services.Fleet.Progress = &collect.Progress{}
	stopProgress := r.showProgress(services.Fleet.Progress)
	defer stopProgress()
	return sweep.Run(ctx, req, services)
}

func (r *run) applyFlags(ctx context.Context, req *request.Request, f *sweepFlags) (err error) {
	req.Incremental, req.CountAll = f.incremental, f.countRows
	req.Columns = distinct(splitCommas(f.columns))
	req.JSONColumns = distinct(splitCommas(f.jsonColumns))
	req.Checks, err = parseChecks(f.checks)
	if err != nil {
		return err
	}
	req.Readers, err = f.readers.parse()
	if err != nil {
		return err
	}
	if err := f.refuseClashes(req); err != nil {
		return err
	}
	req.Heading.Scope, err = f.scope.stated(req.Heading.StartedAt)
	req.Heading.Scope.KeyAliases = keyAliases(req)
	req.FollowRenamedTables()
	if err != nil || f.contract == "" {
		return err
	}
	if at, err := store.Parse(f.contract); err == nil {
		req.Heading.Contract = at.String()
	}
	req.Contract, err = r.loadContract(ctx, f.contract)
	return err
}

func parseChecks(typed []string) (check.Set, error) {
	var names []string
	for _, text := range splitCommas(typed) {
		name, err := oneOf("check", text, check.All.Names()...)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return check.Named(names...), nil
}

// refuseClashes refuses flags that do not go together.
func (f *sweepFlags) refuseClashes(req *request.Request) error {
	needSource := req.Checks.Where(func(c *check.Check) bool { return c.NeedsSource })
	switch {
	case f.source != "" && f.contract != "":
		return badrequest.Errorf("--source and --contract each say what the lake should be: give one")
	case len(needSource) > 0 && f.source == "" && req.Purpose == request.Judge:
		const format = "--check %s compares the two sides of a cutover, so it needs --source"
		return badrequest.Errorf(format, needSource[0].Name)
	case len(req.Columns) > 0 && !slices.ContainsFunc(req.Checks, takesColumns):
		return badrequest.Errorf("--column chooses the columns of --check %s, so it needs that", checksWithColumns())
	case req.FetchRows && !req.Checks.ReadRows():
		return badrequest.Errorf("--out FILE.parquet holds the rows that differ, so it needs --check rows")
	case f.incremental && f.state == "":
		return badrequest.Errorf("--incremental needs --state, to know what the last run saw")
	}
	return nil
}

// distinct sorts, so that the order of flags does not change a cache key.
func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }
