// Package sweep is the coordinator. A sweep is three steps, each a package below this
// one: collect the evidence, judge it, and commit the outcome to the state.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"lakesweep/internal/outcome"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/collect"
	"lakesweep/internal/sweep/commit"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/judge"
	"lakesweep/internal/sweep/previous"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/sweep/spool"
	"lakesweep/internal/telemetry/signal"
	"lakesweep/internal/verdict"
)

// Services is what a sweep runs on. None of it can change a finding.
type Services struct {
	Fleet collect.Fleet
	// Collected is called once the fleet is no longer needed. It may be nil.
	Collected func()
	// State is nil without --state.
	State *state.Store
	// Signals may be nil.
	Signals *signal.Instruments
	// SpoolMemory is how many bytes of the files' records stay in memory. Zero is the default.
	SpoolMemory int
	// JudgingGrace is how long judging goes on once the run is told to stop. Zero is the default.
	JudgingGrace time.Duration
}

// Result is a finished sweep. Its report's details last until Close.
type Result struct {
	*judge.Outcome
	spool *spool.Spool
}

// Close frees the scratch file.
func (r *Result) Close() { r.spool.Close() }

// NotStarted returns the result of a sweep that could not start, as when NATS is out of
// reach. It records the run in the state, unless that is nil.
func NotStarted(ctx context.Context, req *request.Request, why error, audit *state.Store) *Result {
	report := req.Heading
	report.FallShort(verdict.Because(verdict.EndedEarly, "%v", why))
	recordNotStarted(ctx, &report, audit)
	return &Result{Outcome: &judge.Outcome{Report: &report}, spool: spool.New(0)}
}

func recordNotStarted(ctx context.Context, report *outcome.Run, audit *state.Store) {
	if audit == nil {
		return
	}
	ctx, cancel := Overtime(ctx)
	defer cancel()
	if err := audit.CommitNotStarted(ctx, report); err != nil {
		report.FallShort(notRecorded(err))
	}
}

func notRecorded(why error) verdict.Shortfall {
	return verdict.Because(verdict.NotRecorded, "the run could not be recorded: %v", why)
}

// Run sweeps. Whatever ends it early makes its report incomplete: its only error is a bad request.
func Run(ctx context.Context, req *request.Request, services Services) (result *Result, err error) {
	ctx, end := services.Signals.Span(ctx, "sweep", attribute.String("lakesweep.run_id", req.Heading.RunID))
	defer func() { end(err) }()
	services.Fleet.Trace = services.Signals.Inject(ctx)
	if services.Fleet.Now == nil {
		services.Fleet.Now = time.Now
	}

	records := spool.New(cmp.Or(services.SpoolMemory, spool.DefaultMemory))
	judged, err := services.run(ctx, req, records)
	if err != nil {
		records.Close()
		return nil, err
	}
	if req.Purpose == request.Judge || req.Purpose == request.AuditCatalog {
		services.Signals.Verdict(ctx, judged.Report)
	}
	return &Result{Outcome: judged, spool: records}, nil
}

func (s Services) run(ctx context.Context, req *request.Request, records *spool.Spool) (*judge.Outcome, error) {
	collected, last, err := s.collect(ctx, req, records)
	if err != nil {
		return nil, err
	}
	records.Settle()
	if s.Collected != nil {
		s.Collected()
	}
	judged, err := s.judgeInTime(ctx, req, collected, last)
	if err != nil {
		return nil, err
	}
	report := judged.Report
	report.Cost.Seconds = s.Fleet.Now().Sub(report.StartedAt).Seconds()
	if last == nil || judged.Stopped {
		// If there is a state, it could not be read, or else must stay as it is.
		recordNotStarted(ctx, report, s.State)
		return judged, nil
	}

	ctx, cancel := Overtime(ctx)
	defer cancel()
	err = commit.Commit(ctx, s.State, commit.Run{Request: req, Evidence: collected, Previous: last, Outcome: judged})
	if err != nil {
		report.FallShort(notRecorded(err))
	}
	report.Cost.Seconds = s.Fleet.Now().Sub(report.StartedAt).Seconds()
	return judged, nil
}

// collect loads the previous run, which is nil without a usable state, and then the evidence.
func (s Services) collect(
	ctx context.Context, req *request.Request, records *spool.Spool,
) (collected *evidence.Evidence, last *previous.Run, err error) {
	if s.State != nil {
		last, err = previous.Load(ctx, s.State, req, records)
		if errors.Is(err, state.ErrNewer) {
			return nil, nil, err
		}
		if err != nil {
			// Even a file that is missing there is no fault of the request.
			return withoutState(ctx, req, records, err), nil, nil
		}
		for _, damage := range last.Damaged {
			s.Fleet.Log.Warn("some stored profiles cannot be used", "cause", damage)
		}
	}
	collected, err = collect.Collect(ctx, req, last, records, s.Fleet)
	return collected, last, err
}

// withoutState is the evidence of a run that could not read its state, and so read nothing else.
func withoutState(ctx context.Context, req *request.Request, records *spool.Spool, why error) *evidence.Evidence {
	obstacle := verdict.Because(verdict.StateUnusable, "the state cannot be used: %v", why)
	if ctx.Err() != nil {
		obstacle = verdict.Because(verdict.EndedEarly, "%v", context.Cause(ctx))
	}
	nothing := evidence.New(records, req.IsCutover())
	nothing.Obstacles = []verdict.Shortfall{obstacle}
	return nothing
}
