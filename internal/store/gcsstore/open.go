// Package gcsstore is the driver of Google Cloud Storage. It uses Google's client of the JSON API, because
// cloud.google.com/go/storage, and gocloud.dev's driver with it, links a control plane for gRPC that a sweep
// never calls.
package gcsstore

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"lakesweep/internal/store"
	"lakesweep/internal/store/bucket"
)

// Open implements store.Opener. It makes no request.
func Open(ctx context.Context, at store.Location, reads int) (store.Driver, error) {
	options, settings, err := bucket.ParseSettings(at, bucket.Ranges, "anonymous", "endpoint", "user_project")
	if err != nil {
		return nil, err
	}
	client, err := connect(ctx, options, settings, reads)
	if err != nil {
		return nil, err
	}
	options.Service = serviceOf(settings)
	s := &service{objects: client.Objects, bucket: at.Bucket}
	if project := settings.Get("user_project"); project != "" {
		s.billing = []googleapi.CallOption{googleapi.QueryParameter("userProject", project)}
	}
	return bucket.New(s, options), nil
}

// serviceOf names the service that the location or the environment has chosen. Connect has checked the endpoint.
func serviceOf(settings url.Values) string {
	address := cmp.Or(settings.Get("endpoint"), os.Getenv(emulatorVariable), "storage.googleapis.com")
	if !store.IsURL(address) {
		address = "https://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil {
		return address
	}
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), "/storage/v1")
	return bucket.ServiceAt(*endpoint)
}

func connect(ctx context.Context, options bucket.Options, settings url.Values, reads int) (*storage.Service, error) {
	anonymous, err := bucket.BoolSetting(settings, "anonymous", os.Getenv(emulatorVariable) != "")
	if err != nil {
		return nil, err
	}
	endpoint, err := endpointOf(settings, anonymous)
	if err != nil {
		return nil, err
	}
	var transport http.RoundTripper = storedBytes{options.Transport(reads)}
	if !anonymous {
		tokens, err := findCredentials(ctx, options.Timeout)
		if err != nil {
			return nil, err
		}
		transport = &oauth2.Transport{Base: transport, Source: tokens}
	}
	// The transport signs the requests, so the library does not look for credentials again.
	return storage.NewService(ctx, option.WithHTTPClient(options.Client(transport)), option.WithEndpoint(endpoint))
}

// emulatorVariable holds an emulator's host, with or without a scheme.
const emulatorVariable = "STORAGE_EMULATOR_HOST"

// endpointOf returns the address of the JSON API, or nothing for Google's own.
func endpointOf(settings url.Values, anonymous bool) (string, error) {
	const apiPath = "/storage/v1/"
	emulator := os.Getenv(emulatorVariable)
	switch {
	case settings.Has("endpoint"):
		endpoint, err := bucket.ParseEndpoint("endpoint", settings.Get("endpoint"))
		if err != nil {
			return "", err
		}
		if endpoint.Scheme != "https" && !anonymous {
			return "", bucket.BadSetting(
				"an http:// endpoint would get the access token in the clear: use https://, or add anonymous=true")
		}
		if len(endpoint.Path) <= 1 {
			endpoint.Path = apiPath
		}
		return endpoint.String(), nil
	case emulator != "":
		if !store.IsURL(emulator) {
			emulator = "http://" + emulator
		}
		endpoint, err := bucket.ParseEndpoint(emulatorVariable, emulator)
		if err != nil {
			return "", err
		}
		endpoint.Path = apiPath
		return endpoint.String(), nil
	}
	return "", nil
}

// storedBytes asks for an object as it is stored, or the service would unzip it and
// ignore the range. The library refuses that header from its caller.
type storedBytes struct{ http.RoundTripper }

func (s storedBytes) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Get("alt") == "media" {
		request = request.Clone(request.Context())
		request.Header.Set("Accept-Encoding", "gzip")
	}
	return s.RoundTripper.RoundTrip(request)
}
