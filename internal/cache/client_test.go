package cache

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"lakesweep/internal/testenv"
)

func portOf(url string) string { return url[strings.LastIndexByte(url, ':')+1:] }

func TestAClusterIsKnownByOneAddress(t *testing.T) {
	node := func() (url, bus string, p *Profiles) {
		bus = strconv.Itoa(testenv.FreePort(t))
		url, _ = testenv.Redis(t,
			"--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-announce-ip", "127.0.0.1")
		return url, bus, newWorker(t, url)
	}
	// The node that is named has no slot, so it redirects every key.
	named, _, first := node()
	other, bus, second := node()
	testenv.Must(second.client().ClusterAddSlotsRange(t.Context(), 0, 16383).Result())
	testenv.Must(first.client().Do(t.Context(), "cluster", "meet", "127.0.0.1", portOf(other), bus).Result())
	for _, p := range []*Profiles{first, second} {
		testenv.Eventually(t, "the cluster", func() bool {
			return strings.Contains(p.client().ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	}
	mustStore(t, newWorker(t, named))
	reader := newWorker(t, named+"/0")
	if got := hits(t, reader); got != "++" || reader.Fault() != "" {
		t.Errorf("got %s with the fault %q", got, reader.Fault())
	}
}

// sentinelOf starts a sentinel with a password, for a master that has the password "master".
func sentinelOf(t *testing.T, master, password string) (host string) {
	port, folder := testenv.FreePort(t), t.TempDir()
	config := fmt.Sprintf("bind 127.0.0.1\nport %d\ndir %q\nrequirepass %s\n"+
		"sentinel monitor m 127.0.0.1 %s 1\nsentinel auth-pass m master\n", port, folder, password, portOf(master))
	path := filepath.Join(folder, "sentinel.conf")
	testenv.Must(0, os.WriteFile(path, []byte(config), 0o600))
	testenv.Start(t, exec.Command(testenv.Program(t, "redis-server"), path, "--sentinel"))
	testenv.AwaitPort(t, port)
	return fmt.Sprint("127.0.0.1:", port)
}

func TestSentinelsAndTheirMasterMayHaveSeparatePasswords(t *testing.T) {
	master, _ := testenv.Redis(t, "--requirepass", "master")
	alike, apart := sentinelOf(t, master, "master"), sentinelOf(t, master, "guard")
	for url, works := range map[string]bool{
		"redis://:master@" + alike + "?master_name=m":                         true,
		"redis://:master@" + apart + "?master_name=m&sentinel_password=guard": true,
		"redis://:guard@" + apart + "?master_name=m&password=master":          true,
		"redis://:guard@" + apart + "?master_name=m&password=hush":            false,
	} {
		p := newWorker(t, url)
		if p.Store(t.Context(), keys, observations) != works || strings.Contains(p.Fault(), "hush") {
			t.Errorf("%s: want it to work: %t; the fault is %q", url, works, p.Fault())
		}
	}
}

func TestASentinelsPasswordDoesNotLockOutAnOpenMaster(t *testing.T) {
	master, _ := testenv.Redis(t)
	mustStore(t, newWorker(t, "redis://:guard@"+sentinelOf(t, master, "guard")+"?master_name=m"))
}
