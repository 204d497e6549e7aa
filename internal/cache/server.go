package cache

import (
	"context"
	"crypto/tls"
	"errors"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// server keeps the library's types out of Cache. Otherwise every package that uses a Cache would compile
// thousands of the library's methods again.
type server interface {
	// get returns a reply for each key.
	get(ctx context.Context, keys []string) []reply
	set(ctx context.Context, entries []entry) error
	close()
}

// reply has neither a value nor an error if the key is not there.
type reply struct {
	value []byte
	err   error
}

var errWrongType = errors.New("the key holds another type")

type redisServer struct {
	client redis.UniversalClient
	// asCluster returns a client that takes the same address for a cluster's.
	asCluster func() (redis.UniversalClient, error)
	// cluster replaces client once the server has said that it is one node of several.
	cluster atomic.Pointer[redis.UniversalClient]
}

// The client would log each failed dial.
var silenceClient = sync.OnceFunc(logging.Disable)

func connect(location *url.URL, secure *tls.Config) (server, error) {
	silenceClient()
	client, err := newClient(location, secure)
	if err != nil {
		return nil, err
	}
	asCluster := sync.OnceValues(func() (redis.UniversalClient, error) { return newClusterClient(location, secure) })
	return &redisServer{client: client, asCluster: asCluster}, nil
}

func (s *redisServer) close() {
	_ = s.client.Close()
	if cluster := s.cluster.Load(); cluster != nil {
		_ = (*cluster).Close()
	}
}

// get pipelines GETs, since an MGET fails across a cluster's slots.
func (s *redisServer) get(ctx context.Context, keys []string) []reply {
	commands := make([]*redis.StringCmd, len(keys))
	pipelineErr := s.pipeline(ctx, func(pipe redis.Pipeliner) {
		for i, key := range keys {
			commands[i] = pipe.Get(ctx, key)
		}
	})
	replies := make([]reply, len(keys))
	for i, command := range commands {
		value, err := command.Bytes()
		if err == nil && len(value) == 0 {
			// If no connection could be made, the commands have neither a value nor an error.
			err = pipelineErr
		}
		switch {
		case err == nil:
			replies[i].value = value
		case errors.Is(err, redis.Nil):
			// A plain miss.
		case redis.HasErrorPrefix(err, "WRONGTYPE"):
			replies[i].err = errWrongType
		default:
			replies[i].err = err
		}
	}
	return replies
}

func (s *redisServer) set(ctx context.Context, entries []entry) error {
	return s.pipeline(ctx, func(pipe redis.Pipeliner) {
		for _, e := range entries {
			pipe.Set(ctx, e.key, e.value, entryLifetime)
		}
	})
}

// pipeline sends the commands that fill queues. If the server redirects any, it is a node of a
// cluster, so they are all sent again through a client that knows which node has which key.
func (s *redisServer) pipeline(ctx context.Context, fill func(redis.Pipeliner)) error {
	send := func(client redis.UniversalClient) ([]redis.Cmder, error) {
		call, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		pipe := client.Pipeline()
		fill(pipe)
		return pipe.Exec(call)
	}
	if s.cluster.Load() == nil {
		commands, err := send(s.client)
		if !slices.ContainsFunc(commands, wasRedirected) {
			return err
		}
		cluster, unfit := s.asCluster()
		if unfit != nil {
			return err
		}
		s.cluster.Store(&cluster)
	}
	_, err := send(*s.cluster.Load())
	return err
}

func wasRedirected(command redis.Cmder) bool {
	err := command.Err()
	return redis.HasErrorPrefix(err, "MOVED ") || redis.HasErrorPrefix(err, "ASK ")
}
