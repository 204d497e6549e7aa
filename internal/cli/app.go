// Package cli is the two programs' commands: flags, wiring and exit codes, a file a command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/finding"
	"lakesweep/internal/store"
	"lakesweep/internal/store/azurestore"
	"lakesweep/internal/store/gcsstore"
	"lakesweep/internal/store/s3store"
	"lakesweep/internal/telemetry"
	"lakesweep/internal/words"
	"lakesweep/internal/worker"
)

// The exit codes.
const (
	exitPass       = 0
	exitFail       = 1
	exitBadRequest = 2
	exitIncomplete = 3
)

// app is what every command has.
type app struct {
	stdout, stderr io.Writer
	log            *slog.Logger
	stores         *store.Stores
	logFormat      string

	// started means that the command line was understood, and a command began.
	started bool
	verdict finding.Verdict
}

// clouds opens the store behind each scheme.
var clouds = map[string]store.Opener{"s3": s3store.Open, "gs": gcsstore.Open, "azblob": azurestore.Open}

func newApp(openers map[string]store.Opener, stdout, stderr io.Writer) *app {
	stores := &store.Stores{Reads: worker.DefaultReads, Openers: openers}
	return &app{stdout: stdout, stderr: stderr, stores: stores}
}

// Coordinator runs the coordinator's command line, and returns its exit code.
func Coordinator(args []string, stdout, stderr io.Writer) int {
	return CoordinatorOn(clouds, args, stdout, stderr)
}

// CoordinatorOn is Coordinator with other stores behind the schemes.
func CoordinatorOn(openers map[string]store.Opener, args []string, stdout, stderr io.Writer) int {
	a := newApp(openers, stdout, stderr)
	root := &cobra.Command{
		Use:   "coordinator",
		Short: "Find schema drift in a data lake from its files' footers",
		Long: `Lakesweep finds schema drift in a data lake from its files' footers, and gives one verdict.

Exit codes: 0 pass, 1 fail, 2 the request is wrong, 3 incomplete.
Every flag has a variable: --table-depth is LAKESWEEP_TABLE_DEPTH.`,
		Example: `  coordinator inspect s3://lake                 what is in it?
  coordinator sweep s3://lake                   is the lake consistent with its history?
  coordinator sweep s3://new --source s3://old  does a rewrite match its source?
  coordinator rules timestamp.zone              explain a rule`,
	}
	root.AddCommand(
		inspectCommand(a), sweepCommand(a), contractCommand(a), compatCommand(a), warmCommand(a),
		historyCommand(a), verifyCommand(a), catalogCommand(a), rulesCommand(a),
	)
	if len(args) == 0 {
		// Nothing was judged, so a script whose arguments came out empty must not see a pass.
		root.SetOut(stderr)
		_ = root.Help() // the exit code says it all
		return exitBadRequest
	}
	return a.execute(root, args)
}

// commandFunc is what a command does.
type commandFunc func(ctx context.Context, args []string) (finding.Verdict, error)

// action makes a command's RunE. A command that judges nothing passes by succeeding.
func (a *app) action(do commandFunc) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) (err error) {
		a.started = true
		a.verdict, err = do(command.Context(), args)
		return err
	}
}

func (a *app) execute(root *cobra.Command, args []string) (code int) {
	defer func() {
		// Go's own exit code for a panic is 2, which would blame the request.
		if cause := recover(); cause != nil {
			said := words.Printable(fmt.Sprint(cause))
			fmt.Fprintf(a.stderr, "%s failed, which is a bug: %s\n%s", root.Name(), said, debug.Stack())
			code = exitIncomplete
		}
	}()
	dieBySignal()
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	root.Version = currentVersion()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.InitDefaultCompletionCmd(args...)
	if completion, _, _ := root.Find([]string{"completion"}); completion != root {
		// Without an action, cobra answers an unknown shell with help and success.
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("name a shell: bash, zsh, fish or powershell")
		}
	}
	root.SetFlagErrorFunc(suggestFlag)
	root.PersistentFlags().StringVar(&a.logFormat, "log-format", "text", "logs on standard error: text or json")
	completeWith(root, "log-format", "text", "json")
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) (err error) {
		if err := readVariables(command); err != nil {
			return err
		}
		a.log, err = telemetry.NewLogger(a.stderr, a.logFormat, slog.LevelInfo)
		if err == nil {
			warnOfEmptyVariables(command, a.log)
		}
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err != nil {
		a.complain(command, err)
	}
	return a.exitCode(err)
}

func (a *app) complain(command *cobra.Command, err error) {
	if a.log != nil && a.logFormat == "json" {
		a.log.Error(err.Error())
		return
	}
	// Only the command line's own errors have several lines; a name must not forge one.
	lines := []string{err.Error()}
	if !a.started {
		text := strings.TrimSpace(strings.ReplaceAll(err.Error(), "\t", "  "))
		lines = append(strings.Split(text, "\n"), fmt.Sprintf("Try '%s --help'.", command.CommandPath()))
	}
	lines[0] = command.Root().Name() + ": " + lines[0]
	for _, line := range lines {
		fmt.Fprintln(a.stderr, words.Printable(line))
	}
}

func (a *app) exitCode(err error) int {
	switch {
	case !a.started && err == nil: // help, the version or completion
		return exitPass
	case !a.started || badrequest.Is(err):
		return exitBadRequest
	case a.verdict == finding.Failed: // even after an interrupt
		return exitFail
	case a.verdict == finding.Passed && err == nil:
		return exitPass
	}
	return exitIncomplete
}
