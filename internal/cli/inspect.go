package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"lakesweep/internal/finding"
	"lakesweep/internal/report"
	"lakesweep/internal/sweep"
	"lakesweep/internal/sweep/inspect"
	"lakesweep/internal/sweep/request"
)

type inspectFlags struct {
	sweepFlags
	all bool
}

func inspectCommand(a *app) *cobra.Command {
	f := &inspectFlags{sweepFlags: sweepFlags{runFlags: runFlags{failOn: "fail"}}}
	command := &cobra.Command{
		Use:   "inspect LAKE",
		Short: "Show what is in a lake, and judge nothing",
		Long: `Show each table of a lake: its format, partition keys, time range, rows, files, bytes and writers,
its current columns, and how each of its shapes differs from the one before.

It reads what a sweep reads. The exit code is 0, or 3 if something could not be read.`,
		Example: `  coordinator inspect s3://lake
  coordinator inspect s3://lake --table orders --where 'time>=today-7d'
  coordinator inspect glue://sales --format json`,
		Args: oneArgument("lake"),
		RunE: a.action(func(ctx context.Context, args []string) (finding.Verdict, error) {
			conclude := func(r *run, ctx context.Context, result *sweep.Result) (finding.Verdict, error) {
				return r.printInspection(ctx, result, f)
			}
			return a.sweep(ctx, sweepUse{"inspect", request.Describe, conclude}, args[0], &f.sweepFlags)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	registerFormat(command, &f.format)
	flags.BoolVar(&f.all, "all", false, "show every table, column and shape, however many there are")
	flags.BoolVar(&f.countRows, "count-rows", false, "read whole the files that state no count: JSON, CSV and Avro")
	f.scope.register(command)
	flags.StringVar(&f.policy, "policy", "", "a policy `FILE`, for its json.sample and csv")
	flags.DurationVar(&f.timeout, "timeout", 0, "show what was read by then, such as 90s or 2h")
	f.fleet.register(command, natsUsage)
	return command
}

func (r *run) printInspection(ctx context.Context, result *sweep.Result, f *inspectFlags) (finding.Verdict, error) {
	ctx, cancel := sweep.Overtime(ctx)
	defer cancel()
	lake := inspect.Describe(ctx, result.Outcome)
	read := finding.Incomplete
	if lake.Complete() {
		read = finding.Passed
	}
	if r.format == "json" {
		return read, report.EncodeJSON(r.stdout, lake)
	}
	terminal := r.terminal()
	view := inspect.View{Colour: terminal.Colour, Folder: terminal.Folder, All: f.all, Counted: f.countRows}
	if file, is := r.stdout.(*os.File); is {
		view.Width, _, _ = term.GetSize(int(file.Fd())) // what is no terminal gets the usual width
	}
	return read, lake.WriteText(r.stdout, view)
}
