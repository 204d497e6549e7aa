package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/finding"
	"lakesweep/internal/notify"
	"lakesweep/internal/outcome"
	"lakesweep/internal/policy"
	"lakesweep/internal/report"
	"lakesweep/internal/state"
	"lakesweep/internal/store"
	"lakesweep/internal/sweep"
	"lakesweep/internal/sweep/collect"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/telemetry"
)

// runFlags are those of every command that ends in a report.
type runFlags struct {
	format, policy, failOn, state string
	notify                        string
	outs, labels                  []string
	timeout                       time.Duration
}

// register adds them all. A command that judges nothing takes only registerBasics.
func (f *runFlags) register(command *cobra.Command) {
	f.registerBasics(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.outs, "out", nil,
		"also write a `FILE`, here or in a bucket: .json, .csv, .yaml, .html, .md, .xml, .sarif, .prom, "+
			"or .parquet for the rows that differ (repeatable)")
	flags.StringVar(&f.failOn, "fail-on", "fail",
		"`WHAT` fails the run: fail, warn, or new for only the failures that --state did not know")
	flags.StringVar(&f.notify, "notify", "",
		"POST what is new, fixed or incomplete to this webhook `URL`, which is best kept in LAKESWEEP_NOTIFY")
	flags.StringVar(&f.state, "state", "", "keep the audit table in this folder or bucket `URL`")
	flags.StringArrayVar(&f.labels, "label", nil, "tag the run with `NAME=VALUE` (repeatable)")
	completeWith(command, "fail-on", "fail", "warn", "new")
}

func (f *runFlags) registerBasics(command *cobra.Command) {
	f.failOn = "fail"
	registerFormat(command, &f.format)
	flags := command.Flags()
	flags.StringVar(&f.policy, "policy", "", "a YAML `FILE` of severities, tolerance and waivers")
	flags.DurationVar(&f.timeout, "timeout", 0, "give up as incomplete after this long, such as 90s or 2h")
}

func registerFormat(command *cobra.Command, format *string) {
	command.Flags().StringVar(format, "format", "text", "the `FORMAT` of standard output: text or json")
	completeWith(command, "format", "text", "json")
}

// run is one run of a command, from its flags to its reports.
type run struct {
	*app
	heading   *outcome.Run
	policy    *policy.Policy
	telemetry *telemetry.Telemetry
	// state is nil without --state.
	state *state.Store
	// webhook is nil without --notify.
	webhook *notify.Webhook
	format  string
	outputs []output
	cancel  context.CancelFunc
}

// begin checks the flags and clears the outputs. Its context ends at --timeout. Defer end.
func (a *app) begin(ctx context.Context, command string, f *runFlags, reads inputs) (context.Context, *run, error) {
	if f.timeout < 0 {
		return nil, nil, badrequest.Errorf("--timeout cannot be negative")
	}
	r := &run{app: a, heading: outcome.NewRun(command, currentVersion(), time.Now()), cancel: func() {}}
	if f.timeout > 0 {
		cause := fmt.Errorf("the run reached its --timeout of %s", f.timeout)
		ctx, r.cancel = context.WithTimeoutCause(ctx, f.timeout, cause)
	}
	reads.files = append(reads.files, f.policy)
	if err := r.setUp(ctx, f, reads); err != nil {
		r.notifyOfFalseStart(ctx, reads, err)
		r.cancel()
		return nil, nil, err
	}
	return ctx, r, nil
}

func (r *run) setUp(ctx context.Context, f *runFlags, reads inputs) (err error) {
	// An earlier run's reports go first, so that no later mistake can leave its pass standing.
	cleared := r.clearOutputs(ctx, f.outs, reads)
	if err := cmp.Or(r.openWebhook(f.notify), cleared); err != nil {
		return err
	}
	if err := r.parseFlags(f); err != nil {
		return err
	}
	r.policy, err = r.loadPolicy(ctx, f.policy)
	if err != nil {
		return err
	}
	r.heading.PolicyDigest = r.policy.Digest
	if f.state != "" {
		r.state, err = r.openState(ctx, f.state, reads)
		if err != nil {
			return err
		}
	}
	options := telemetry.Options{Service: "lakesweep-coordinator", Version: r.heading.Version, Log: r.log}
	r.telemetry, err = telemetry.Start(ctx, options)
	return err
}

func (r *run) parseFlags(f *runFlags) (err error) {
	r.format, err = oneOf("format", f.format, "text", "json")
	if err != nil {
		return err
	}
	failOn, err := oneOf("fail-on", f.failOn, "fail", "warn", "new")
	if err != nil {
		return err
	}
	if failOn == "warn" {
		r.heading.FailOn = finding.Warn
	}
	r.heading.FailOnNew = failOn == "new"
	if r.heading.FailOnNew && f.state == "" {
		return badrequest.Errorf("--fail-on new needs --state, to know what the last run found")
	}
	r.heading.Labels, err = parseLabels(f.labels)
	return err
}

func (r *run) loadPolicy(ctx context.Context, name string) (*policy.Policy, error) {
	if name == "" {
		return policy.Default(), nil
	}
	text, err := r.readFile(ctx, "--policy", name)
	if err != nil {
		return nil, err
	}
	parsed, err := policy.Parse(text, r.heading.StartedAt)
	if err == nil && parsed.CSV != nil {
		err = store.Globs(parsed.CSV.Files).Check()
	}
	if err != nil {
		return nil, badrequest.Errorf("--policy %s: %w", name, err)
	}
	if parsed.Blank {
		// A URL's query may hold a credential.
		file, _, _ := strings.Cut(name, "?")
		r.heading.Notes = append(r.heading.Notes, fmt.Sprintf("The policy %s is blank, so the defaults apply.", file))
	}
	return parsed, nil
}

func (r *run) end() {
	r.cancel()
	r.telemetry.Shutdown()
}

// newRequest starts a request with what every command's has.
func (r *run) newRequest(purpose request.Purpose) *request.Request {
	return &request.Request{
		Purpose:        purpose,
		Heading:        *r.heading,
		Policy:         r.policy,
		ProposeWaivers: slices.ContainsFunc(r.outputs, func(o output) bool { return o.Waivers }),
		FetchRows:      slices.ContainsFunc(r.outputs, func(o output) bool { return o.Rows }),
	}
}

func (r *run) services() sweep.Services {
	return sweep.Services{Fleet: collect.Fleet{Log: r.log}, State: r.state, Signals: r.telemetry.Instruments()}
}

// writeReports writes each --out, and then standard output.
func (r *run) writeReports(ctx context.Context, result *sweep.Result) (finding.Verdict, error) {
	r.writeOutputs(ctx, result.Report)
	defer r.notify(ctx, result.Report, result.Open)
	if r.format == "json" {
		return result.Report.ExitVerdict(), report.WriteJSON(r.stdout, result.Report)
	}
	return result.Report.ExitVerdict(), report.WriteText(r.stdout, result.Report, r.terminal())
}
