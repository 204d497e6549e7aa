package gcsstore

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/api/googleapi"

	"lakesweep/internal/profile"
	"lakesweep/internal/store"
	"lakesweep/internal/store/storetest"
	"lakesweep/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Isolate()
	os.Exit(m.Run())
}

// serve returns the bucket "lake" of a server.
func serve(t *testing.T, server http.Handler) storetest.Store {
	proxy := storetest.NewProxy(t, server)
	t.Setenv("STORAGE_EMULATOR_HOST", proxy.Host)
	stores := &store.Stores{Openers: map[string]store.Opener{"gs": Open}, Reads: 8}
	return storetest.Store{Stores: stores, Root: store.Location{Scheme: "gs", Bucket: "lake"}, Proxy: proxy}
}

func read(t *testing.T, at store.Location) error {
	driver, err := Open(t.Context(), at, 1)
	if err != nil {
		return err
	}
	return driver.ReadAt(t.Context(), "part", profile.DataFile{Size: 10, Version: "7"}, make([]byte, 4), 6)
}

func TestAReadIsPinnedAndItsRefusalNamed(t *testing.T) {
	for status, want := range map[int]profile.Reason{
		401: profile.Denied,
		403: profile.Denied,
		404: profile.Changed,
		412: profile.Changed,
		429: profile.Unreachable,
		500: profile.Unreachable,
	} {
		var asked []string
		lake := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			generation := r.URL.Query().Get("ifGenerationMatch")
			asked = append(asked, generation, r.Header.Get("Range"), r.Header.Get("Accept-Encoding"))
			w.WriteHeader(status)
		}))
		if err := read(t, lake.Root); storetest.Reason(err) != want || fmt.Sprint(asked) != "[7 bytes=6-9 gzip]" {
			t.Errorf("%d: want %s after one pinned request, got %v after %q", status, want, err, asked)
		}
	}
}

func TestCredentialsThatAreMissingOrRefusedAreDenied(t *testing.T) {
	lake := serve(t, http.NotFoundHandler())
	lake.Root.Query = "anonymous=false"
	file := filepath.Join(t.TempDir(), "credentials.json")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
	if err := read(t, lake.Root); storetest.Reason(err) != profile.Denied {
		t.Errorf("with no credentials: %v", err)
	}

	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer issuer.Close()
	user := fmt.Sprintf(`{"type": "authorized_user", "client_id": "id", "client_secret": "hush",
		"refresh_token": "hush", "token_uri": %q}`, issuer.URL)
	if err := os.WriteFile(file, []byte(user), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := read(t, lake.Root); storetest.Reason(err) != profile.Denied || strings.Contains(err.Error(), "hush") {
		t.Errorf("with refused credentials: %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	for _, query := range []string{
		"region=eu", "anonymous=maybe", "endpoint=nowhere", "anonymous=false&endpoint=http://127.0.0.1:1",
	} {
		_, err := Open(t.Context(), store.Location{Scheme: "gs", Bucket: "lake", Query: query}, 1)
		if !errors.Is(err, store.ErrBadSetting) {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func TestEveryRequestNamesTheProjectThatPays(t *testing.T) {
	var payers []string
	lake := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		payers = append(payers, r.Method+" "+r.URL.Query().Get("userProject"))
		w.WriteHeader(http.StatusForbidden)
	}))
	lake.Root.Query = "user_project=audit"
	driver, err := Open(t.Context(), lake.Root, 1)
	if err != nil {
		t.Fatal(err)
	}
	readErr := driver.ReadAt(t.Context(), "part", profile.DataFile{Size: 10, Version: "7"}, make([]byte, 4), 6)
	writeErr := driver.Write(t.Context(), "report", func(io.Writer) error { return nil })
	if storetest.Reason(readErr) != profile.Denied || storetest.Reason(writeErr) != profile.Denied {
		t.Errorf("reading: %v; writing: %v", readErr, writeErr)
	}
	if fmt.Sprint(payers) != "[GET audit POST audit]" {
		t.Errorf("the requests were %q", payers)
	}
}

func TestAnUploadGetsAFewTriesOfEachRequest(t *testing.T) {
	again := retryUpload()
	for request := range 2 {
		tries := 1
		for tries < 100 && again(&googleapi.Error{Code: http.StatusServiceUnavailable}) {
			tries++
		}
		if tries != uploadTries || again(nil) {
			t.Errorf("request %d got %d tries", request, tries)
		}
	}
}
