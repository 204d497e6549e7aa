// Package cache keeps profiles in Redis, by path and version. Whatever goes
// wrong with it is only a miss, so it can change a sweep's cost but never its verdict.
package cache

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// entryLifetime lets the entries of replaced files expire, and outlasts a monthly sweep.
	entryLifetime = 45 * 24 * time.Hour
	// callTimeout bounds each call. A cache that is slower than this saves little.
	callTimeout = 2 * time.Second
	// pauseAfterFailure is how long a failing cache is left alone.
	pauseAfterFailure = time.Minute
)

// ErrBadURL marks a URL that cannot be read. It does not quote the URL, which may hold a password.
var ErrBadURL = errors.New("--redis should be a URL such as redis://HOST:6379/0, or rediss:// for TLS")

// Cache is a connection to Redis. It is safe for concurrent use.
type Cache struct {
	server server
	host   string

	mu sync.Mutex
	// Reads and writes are paused separately, since a full Redis still answers lookups.
	readAfter, writeAfter time.Time
	fault                 string
	faultAt               time.Time
}

// Open makes no connection yet. With master_name= the URL names sentinels, and otherwise a
// server or some of a cluster's nodes. The TLS settings apply to rediss:// only.
func Open(location string, secure *tls.Config) (*Cache, error) {
	if !strings.Contains(location, "://") {
		location = "redis://" + location
	}
	parsed, err := url.Parse(location)
	if err != nil {
		return nil, ErrBadURL
	}
	connected, err := connect(parsed, secure)
	if err != nil {
		return nil, ErrBadURL
	}
	return &Cache{server: connected, host: parsed.Host + parsed.Path}, nil
}

// Close drops the connections.
func (c *Cache) Close() { c.server.close() }

// Fault says what has lately been wrong with the cache, or "".
func (c *Cache) Fault() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.faultAt) > 2*pauseAfterFailure {
		c.fault = ""
	}
	return c.fault
}

// recordFault keeps only the first message of an outage, so that the outage gives one warning.
func (c *Cache) recordFault(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faultAt = time.Now()
	if c.fault == "" {
		c.fault = fmt.Sprintf("Redis at %s ", c.host) + fmt.Sprintf(format, args...)
	}
}

func (c *Cache) paused(until *time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Before(*until)
}

func (c *Cache) pause(deadlines ...*time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, until := range deadlines {
		*until = time.Now().Add(pauseAfterFailure)
	}
}

// get returns each key's value, or nil.
func (c *Cache) get(ctx context.Context, keys []string) [][]byte {
	values := make([][]byte, len(keys))
	if len(keys) == 0 || c.paused(&c.readAfter) {
		return values
	}
	for i, reply := range c.server.get(ctx, keys) {
		switch {
		case reply.err == nil:
			values[i] = reply.value
		case ctx.Err() != nil:
			// The batch was cancelled.
		case errors.Is(reply.err, errWrongType):
			c.recordDamage()
		default:
			c.recordFault("does not answer (%v), so files are read instead", reply.err)
			c.pause(&c.readAfter, &c.writeAfter)
			return values
		}
	}
	return values
}

func (c *Cache) recordDamage() {
	c.recordFault("holds damaged entries, so their files are read instead")
}

type entry struct {
	key   string
	value []byte
}

func (c *Cache) set(ctx context.Context, entries []entry) (stored bool) {
	if c.paused(&c.writeAfter) {
		return false
	}
	err := c.server.set(ctx, entries)
	if err != nil && ctx.Err() == nil {
		c.recordFault("takes no new entries (%s)", strings.TrimSuffix(err.Error(), "."))
		c.pause(&c.writeAfter)
	}
	return err == nil
}
