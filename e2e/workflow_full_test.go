//go:build unix && full

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"lakesweep/internal/testenv"
)

func TestTheExampleWorkflowIsValidAndInstallsTheProgram(t *testing.T) {
	t.Parallel()
	if output, err := exec.Command(testenv.Program(t, "actionlint"), exampleWorkflow).CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, output)
	}
	steps := readWorkflow(t).Jobs["contract"].Steps
	install := steps[slices.IndexFunc(steps, func(s workflowStep) bool { return s.Name == "Install Lakesweep" })]
	checkout := t.TempDir()
	testenv.NoError(t, os.Symlink(testenv.Root(), filepath.Join(checkout, ".lakesweep")))
	command := exec.Command("bash", "-e", "-c", install.Run+" && ./coordinator --version")
	command.Dir, command.Env = checkout, append(os.Environ(), "GOBIN="+checkout)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
