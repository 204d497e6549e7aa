package cli

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/cache"
	"lakesweep/internal/queue"
	"lakesweep/internal/sweep"
	"lakesweep/internal/sweep/dispatch"
	"lakesweep/internal/worker"
)

// fleetFlags say how to reach NATS and Redis, and bound a worker, embedded or not.
type fleetFlags struct {
	nats, natsCreds, redis string
	tlsCA, tlsCert, tlsKey string
	reads                  int
	memory                 byteSize
}

func (f *fleetFlags) register(command *cobra.Command, usageOfNATS string) {
	flags := command.Flags()
	flags.StringVar(&f.nats, "nats", "", usageOfNATS)
	flags.StringVar(&f.redis, "redis", "", "cache profiles in the Redis at this `URL` (rediss:// for TLS)")
	flags.StringVar(&f.natsCreds, "nats-creds", "", "a NATS credentials `FILE`")
	flags.StringVar(&f.tlsCA, "tls-ca", "", "a PEM `FILE` of further authorities to trust for NATS and Redis")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "a PEM `FILE` with the client certificate for NATS and Redis")
	flags.StringVar(&f.tlsKey, "tls-key", "", "a PEM `FILE` with that certificate's key")
	flags.IntVar(&f.reads, "reads", worker.DefaultReads, "how many files this process reads at once")
	f.memory = worker.DefaultMemory
	flags.Var(&f.memory, "memory", "the most that those reads and their results hold in memory")
}

// fleet is fleetFlags, checked.
type fleet struct {
	*fleetFlags
	options queue.Options
	// cache is nil without --redis.
	cache *cache.Cache
}

// open connects to nothing yet.
func (f *fleetFlags) open(a *app) (*fleet, error) {
	if f.reads < 1 || f.reads > 1<<16 {
		return nil, badrequest.Errorf("--reads should be from 1 to 65536")
	}
	f.reads = readsThatFit(f.reads, openFileLimit())
	a.stores.Reads = f.reads
	secure, err := f.tlsConfig()
	if err != nil {
		return nil, err
	}
	opened := &fleet{fleetFlags: f, options: queue.Options{URL: f.nats, Credentials: f.natsCreds, TLS: secure}}
	if _, err := queue.Hosts(f.nats); err != nil && f.nats != "" {
		return nil, badrequest.Mark(err)
	}
	if _, err := os.Stat(f.natsCreds); err != nil && f.natsCreds != "" {
		return nil, badrequest.Errorf("--nats-creds: %w", err)
	}
	if f.redis != "" {
		opened.cache, err = cache.Open(f.redis, secure)
		if err != nil {
			return nil, badrequest.Mark(err)
		}
	}
	return opened, nil
}

func (f *fleet) close() {
	if f.cache != nil {
		f.cache.Close()
	}
}

func (f *fleetFlags) tlsConfig() (*tls.Config, error) {
	if f.tlsCA+f.tlsCert+f.tlsKey == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.tlsCA != "" {
		pem, err := os.ReadFile(f.tlsCA)
		if err != nil {
			return nil, badrequest.Errorf("--tls-ca: %w", err)
		}
		config.RootCAs, err = x509.SystemCertPool()
		if err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, badrequest.Errorf("--tls-ca: %s holds no PEM certificate", f.tlsCA)
		}
	}
	if f.tlsCert+f.tlsKey != "" {
		certificate, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
		if err != nil {
			return nil, badrequest.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

func (f *fleet) worker(a *app, q *queue.Queue) *worker.Worker {
	options := worker.Options{Stores: a.stores, Cache: f.cache, Reads: f.reads, Memory: int64(f.memory)}
	return &worker.Worker{Queue: q, Options: options, Log: a.log}
}

// localProcessor does in this process the rare batch that is too large for NATS.
func (f *fleet) localProcessor(a *app) *worker.Processor {
	options := f.worker(a, nil).Options
	options.Trusting = true
	return worker.NewProcessor(options)
}

// join gives a sweep its workers: a fleet's, or without --nats a server and a worker in this process.
func (f *fleet) join(ctx context.Context, a *app, services *sweep.Services) (leave func(), err error) {
	services.Fleet.Remote = f.nats != ""
	services.Fleet.WantsCache = f.cache != nil
	if services.Fleet.Remote {
		q, err := queue.Connect(f.options)
		services.Fleet.Transport = dispatch.Over(q)
		return q.Close, err
	}
	q, err := queue.Embed()
	if err != nil {
		return nil, err
	}
	services.Fleet.Transport = dispatch.Over(q)

	embedded := f.worker(a, q)
	embedded.Trusting, embedded.Alone = true, true
	embedded.Signals = services.Signals
	embedded.Grace = embeddedGrace
	// The coordinator says, once, whatever this worker would.
	embedded.Log = slog.New(slog.DiscardHandler)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() {
		if err := embedded.Run(ctx); err != nil {
			a.log.Error("the embedded worker stopped", "cause", err)
		}
	})
	return func() {
		stop()
		running.Wait()
		q.Close()
	}, nil
}

// embeddedGrace lets a batch whose result is in finish its span and its counts.
const embeddedGrace = 100 * time.Millisecond
