package cache

import (
	"crypto/tls"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
)

var (
	request = profile.Request{}.Digest()
	folder  = protocol.Location{Scheme: "s3", Bucket: "lake", Path: "t"}
	columns = shape.New(shape.Layout{Format: shape.Parquet, Fields: laketest.Fields("id int64")})

	keys = []string{
		Key(request, folder, profile.DataFile{Name: "a", Version: "1"}),
		Key(request, folder, profile.DataFile{Name: "b", Version: "1"}),
	}
	observations = []*protocol.Observation{
		{FileKind: profile.FileKind{Shape: columns, Writer: "spark"}, Rows: 7, Notes: []byte("n"), Values: []byte("v")},
		{
			FileKind: profile.FileKind{Shape: columns, Writer: strings.Repeat("long", 100), Tier: profile.Arrow},
			Rows:     profile.UnknownRows, Notes: []byte{}, Values: []byte{},
		},
	}
	shapeKey = contentKey(shapePrefix, columns.Key())
)

// newWorker returns the view of a worker that has seen no shape yet.
func newWorker(t *testing.T, url string) *Profiles {
	c := testenv.Must(Open(url, nil))
	t.Cleanup(c.Close)
	return c.Profiles(&shape.Pool{})
}

func (c *Cache) client() redis.UniversalClient { return c.server.(*redisServer).client }

func mustStore(t *testing.T, p *Profiles) {
	t.Helper()
	if ok := p.Store(t.Context(), keys, observations); !ok {
		t.Fatalf("nothing was stored: %s", p.Fault())
	}
}

// hits looks up both keys, and spells a hit as + and a miss as -. A wrong hit fails the test.
func hits(t *testing.T, p *Profiles) (spelled string) {
	t.Helper()
	for i, found := range p.Lookup(t.Context(), keys) {
		if found == nil {
			spelled += "-"
			continue
		}
		spelled += "+"
		if found.Shape.Key() == columns.Key() {
			found.Shape = columns
		}
		if !reflect.DeepEqual(found, observations[i]) {
			t.Errorf("want %+v, got %+v", observations[i], found)
		}
	}
	return spelled
}

func TestWhatOneWorkerStoresAnotherFinds(t *testing.T) {
	url, _ := testenv.Redis(t)
	first := newWorker(t, url)
	if got := hits(t, first); got != "--" {
		t.Errorf("an empty cache gave %s", got)
	}
	mustStore(t, first)
	second := newWorker(t, strings.TrimPrefix(url, "redis://"))
	if got := hits(t, second); got != "++" || first.Fault()+second.Fault() != "" {
		t.Errorf("got %s, with the faults %q and %q", got, first.Fault(), second.Fault())
	}

	stored := first.client().Keys(t.Context(), "*").Val()
	if len(stored) != 4 {
		t.Errorf("want two files, a shape and a writer, got %q", stored)
	}
	for _, key := range stored {
		if first.client().TTL(t.Context(), key).Val() <= 0 {
			t.Errorf("%s never expires", key)
		}
	}
	if size := first.client().StrLen(t.Context(), keys[1]).Val(); size >= 200 {
		t.Errorf("the entry of a file with a long writer takes %d bytes", size)
	}
}

func TestEverythingThatMayChangeAProfileChangesItsKey(t *testing.T) {
	file := profile.DataFile{Name: "a", Size: 1, Version: "1"}
	seen := map[string]bool{}
	for i, key := range []string{
		Key(request, folder, file),
		Key(profile.Request{Stats: true}.Digest(), folder, file),
		Key(request, protocol.Location{Scheme: "gs", Bucket: "lake", Path: "t"}, file),
		Key(request, protocol.Location{Scheme: "s3", Bucket: "other", Path: "t"}, file),
		Key(request, protocol.Location{Scheme: "s3", Bucket: "lake", Path: "u"}, file),
		Key(request, protocol.Location{Scheme: "s3", Bucket: "lake", Path: "t", Query: "region=eu"}, file),
		Key(request, folder, profile.DataFile{Name: "b", Size: 1, Version: "1"}),
		Key(request, folder, profile.DataFile{Name: "a", Size: 2, Version: "1"}),
		Key(request, folder, profile.DataFile{Name: "a", Size: 1, Version: "2"}),
		Key(request, folder, profile.DataFile{Name: "a1", Size: 1}),
	} {
		if seen[key] {
			t.Errorf("key %d equals an earlier one", i)
		}
		seen[key] = true
	}
}

func TestNoKeyIsOneThatTheFirstReleaseWouldRead(t *testing.T) {
	// Its keys go on in base64, which has no colon.
	rest, ok := strings.CutPrefix(keys[0], "lakesweep:file:")
	if !ok || !strings.Contains(rest, ":") {
		t.Errorf("the key is %s", keys[0])
	}
}

func TestADamagedEntryIsAMiss(t *testing.T) {
	url, _ := testenv.Redis(t)
	client := newWorker(t, url).client()
	ctx := t.Context()
	for name, c := range map[string]struct {
		damage func() redis.Cmder
		want   string
	}{
		"garbage":        {func() redis.Cmder { return client.Set(ctx, keys[0], "garbage", 0) }, "-+"},
		"changed byte":   {func() redis.Cmder { return client.SetRange(ctx, keys[0], 39, "x") }, "-+"},
		"another file's": {func() redis.Cmder { return client.Copy(ctx, keys[1], keys[0], 0, true) }, "-+"},
		"changed shape":  {func() redis.Cmder { return client.Append(ctx, shapeKey, "x") }, "--"},
		"another type": {func() redis.Cmder {
			client.Del(ctx, keys[1])
			return client.LPush(ctx, keys[1], "x")
		}, "+-"},
	} {
		mustStore(t, newWorker(t, url))
		testenv.Must(0, c.damage().Err())
		reader := newWorker(t, url)
		if got := hits(t, reader); got != c.want || !strings.Contains(reader.Fault(), "damaged") {
			t.Errorf("%s: want %s, got %s with the fault %q", name, c.want, got, reader.Fault())
		}
	}
}

func TestAnEvictedShapeIsAMissUntilItIsStoredAgain(t *testing.T) {
	url, _ := testenv.Redis(t)
	p := newWorker(t, url)
	mustStore(t, p)
	testenv.Must(p.client().Del(t.Context(), shapeKey).Result())
	if got := hits(t, p); got != "--" || p.Fault() != "" {
		t.Errorf("got %s with the fault %q", got, p.Fault())
	}
	mustStore(t, p)
	if got := hits(t, newWorker(t, url)); got != "++" {
		t.Errorf("once stored again, got %s", got)
	}
}

func TestADeadCacheIsAMissAndIsThenLeftAlone(t *testing.T) {
	url, server := testenv.Redis(t)
	p := newWorker(t, url)
	mustStore(t, p)
	testenv.Must(0, server.Kill())
	testenv.Must(server.Wait())
	if got := hits(t, p); got != "--" || !strings.Contains(p.Fault(), "does not answer") {
		t.Errorf("got %s with the fault %q", got, p.Fault())
	}
	stored := p.Store(t.Context(), keys, observations)
	if stored || !p.paused(&p.readAfter) || !p.paused(&p.writeAfter) {
		t.Error("the cache is still in use")
	}
}

func TestAFullCacheStillAnswers(t *testing.T) {
	url, _ := testenv.Redis(t)
	p := newWorker(t, url)
	mustStore(t, p)
	testenv.Must(p.client().ConfigSet(t.Context(), "maxmemory", "1").Result())
	stored := p.Store(t.Context(), keys, observations)
	if got := hits(t, p); stored || got != "++" || !strings.Contains(p.Fault(), "takes no new entries") {
		t.Errorf("stored is %t, and got %s with the fault %q", stored, got, p.Fault())
	}
}

func TestAWrongPasswordIsAFaultThatDoesNotShowIt(t *testing.T) {
	url, _ := testenv.Redis(t, "--requirepass", "right")
	p := newWorker(t, strings.Replace(url, "//", "//:hush@", 1))
	if got := hits(t, p); got != "--" || p.Fault() == "" || strings.Contains(p.Fault(), "hush") {
		t.Errorf("got %s with the fault %q", got, p.Fault())
	}
}

func TestABadURLIsRefused(t *testing.T) {
	for _, url := range []string{
		"http://127.0.0.1:1", "redis://127.0.0.1:port", "redis://127.0.0.1:1/x", "redis://127.0.0.1:1?x=1",
	} {
		if _, err := Open(url, nil); !errors.Is(err, ErrBadURL) {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestTheUsersTLSSettingsApplyOnlyToRediss(t *testing.T) {
	settings := &tls.Config{MinVersion: tls.VersionTLS13}
	configOf := func(scheme string) *tls.Config {
		c := testenv.Must(Open(fmt.Sprintf("%s://127.0.0.1:%d", scheme, testenv.FreePort(t)), settings))
		defer c.Close()
		return c.client().(*redis.Client).Options().TLSConfig
	}
	if got := configOf("redis"); got != nil {
		t.Errorf("redis:// uses TLS: %+v", got)
	}
	if got := configOf("rediss"); got.MinVersion != tls.VersionTLS13 || got.ServerName != "127.0.0.1" {
		t.Errorf("rediss:// uses %+v", got)
	}
}
