//go:build unix

package main

import (
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"lakesweep/internal/testenv"
	"lakesweep/tools/bench/slows3/server"
)

// oneFileRead is what a report says after leaveOneFile.
const oneFileRead = "1 read, 1 cached"

// leaveOneFile has a first sweep put the source's digests into a cache, and gives that to the sweep to be measured.
// With only the target's file left to read, more than one core is busy only if that file is shared out.
func leaveOneFile(s scenario, lakes string, sweep *exec.Cmd) (stop func(), err error) {
	address := func(lake string) string { return filepath.Join(lakes, lake) }
	files, _ := filepath.Glob(address("source/*")) // the pattern is valid
	err = os.Mkdir(address("earlier"), 0o700)
	for _, file := range files {
		err = errors.Join(err, os.Link(file, address("earlier/"+filepath.Base(file))))
	}
	if err != nil {
		return nil, err
	}
	stopBucket := func() {}
	if s.inBucket {
		address, stopBucket, err = serveBucket(lakes)
		if err != nil {
			return nil, err
		}
	}
	cache, stopCache, err := startRedis(lakes)
	if err != nil {
		stopBucket()
		return nil, err
	}
	stop = func() {
		stopBucket()
		stopCache()
	}
	flags := []string{"--source", address("source"), "--redis", cache}
	sweep.Args = append(sweep.Args, flags...)
	earlier := exec.Command(sweep.Path, sweep.Args[1:]...)
	earlier.Args[2], sweep.Args[2] = address("earlier"), address("target")
	earlier.Env = append(os.Environ(), scenarioVariable+"="+s.name)
	if report, err := earlier.CombinedOutput(); err != nil {
		stop()
		return nil, fmt.Errorf("%s: filling the cache: %w:\n%s", s.name, err, report)
	}
	return stop, nil
}

// serveBucket puts a folder's lakes into a bucket on loopback.
func serveBucket(folder string) (address func(lake string) string, stop func(), err error) {
	bucket, err := server.New(folder, server.Options{Latency: 20 * time.Millisecond})
	if err != nil {
		return nil, nil, err
	}
	testenv.Isolate()
	listening := httptest.NewServer(bucket)
	return func(lake string) string { return "s3://lake/" + lake + "?endpoint=" + listening.URL }, listening.Close, nil
}

func startRedis(folder string) (url string, stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	at := free.Addr().(*net.TCPAddr)
	_ = free.Close()                                           // it only found the port
	installed, _ := filepath.Glob(".tools/*/bin/redis-server") // the pattern is valid
	redis := exec.Command(append(installed, "redis-server")[0],
		"--bind", "127.0.0.1", "--port", fmt.Sprint(at.Port), "--save", "", "--dir", folder)
	if err := redis.Start(); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = redis.Process.Kill(), redis.Wait() }
	for range 100 {
		time.Sleep(50 * time.Millisecond)
		if connection, err := net.Dial("tcp", at.String()); err == nil {
			return "redis://" + at.String(), stop, connection.Close()
		}
	}
	stop()
	return "", nil, errors.New("redis-server did not start")
}
