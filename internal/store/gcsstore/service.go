package gcsstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/storage/v1"

	"lakesweep/internal/profile"
	"lakesweep/internal/store/bucket"
)

// service implements bucket.Service. An object's version is its generation.
type service struct {
	objects *storage.ObjectsService
	bucket  string
	// billing names the project that pays for each request, if one does.
	billing []googleapi.CallOption
}

const (
	pageSize    = 1000
	uploadTries = 8
)

func (s *service) Page(ctx context.Context, request bucket.Request) (bucket.Page, error) {
	call := s.objects.List(s.bucket).Context(ctx).Prefix(request.Prefix).MaxResults(pageSize).
		Fields("nextPageToken", "prefixes", "items(name,size,generation)")
	if request.After != "" {
		call.StartOffset(request.After)
	}
	if request.Token != "" {
		call.PageToken(request.Token)
	}
	if request.Shallow {
		call.Delimiter("/")
	}
	listed, err := call.Do(s.billing...)
	if err != nil {
		return bucket.Page{}, classify(err)
	}
	if listed == nil {
		return bucket.Page{}, errNoAnswer
	}
	page := bucket.Page{Token: listed.NextPageToken, Folders: listed.Prefixes}
	for _, object := range listed.Items {
		// StartOffset includes its key.
		if object != nil && object.Name != request.After {
			page.Objects = append(page.Objects, dataFileOf(object))
		}
	}
	return page, nil
}

var errNoAnswer = profile.Unreachable.Errorf("the reply is not one of Google Cloud Storage: check the endpoint")

func dataFileOf(object *storage.Object) profile.DataFile {
	file := profile.DataFile{Name: object.Name, Size: int64(object.Size)}
	if object.Generation != 0 {
		file.Version = strconv.FormatInt(object.Generation, 10)
	}
	return file
}

func (s *service) Stat(ctx context.Context, key string) (profile.DataFile, error) {
	object, err := s.objects.Get(s.bucket, key).Context(ctx).Do(s.billing...)
	if err != nil {
		return profile.DataFile{}, classify(err)
	}
	if object == nil {
		return profile.DataFile{}, errNoAnswer
	}
	return dataFileOf(object), nil
}

func (s *service) Get(ctx context.Context, key, version string, offset, length int64) (bucket.Reply, error) {
	generation, err := strconv.ParseInt(version, 10, 64)
	if err != nil || generation == 0 {
		return bucket.Reply{}, profile.Changed.Errorf("it was listed at version %q, which is no generation", version)
	}
	call := s.objects.Get(s.bucket, key).Context(ctx).IfGenerationMatch(generation)
	call.Header().Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	response, err := call.Download(s.billing...) //nolint:bodyclose // the reply carries it
	if err != nil {
		return bucket.Reply{}, classify(err)
	}
	reply := bucket.Reply{Body: response.Body, Version: response.Header.Get("X-Goog-Generation")}
	reply.Offset, reply.Size = bucket.ParseContentRange(response.Header.Get("Content-Range"), response.ContentLength)
	return reply, nil
}

func (s *service) Write(ctx context.Context, key string, fill func(io.Writer) error) error {
	return bucket.Pipe(fill, func(body io.Reader) error {
		_, err := s.objects.Insert(s.bucket, &storage.Object{Name: key}).Context(ctx).
			Media(body, googleapi.EnableAutoChecksum()).
			WithRetry(nil, retryUpload()).
			Do(s.billing...)
		return classify(err)
	})
}

// retryUpload gives each request of an upload a few tries. The library's own policy is to retry until the context ends.
func retryUpload() func(error) bool {
	failures := 0
	return func(err error) bool {
		unreadable, _ := errors.AsType[*profile.Unreadable](classify(err))
		if unreadable == nil || unreadable.Reason != profile.Unreachable {
			failures = 0
			return false
		}
		failures++
		return failures < uploadTries
	}
}

func (s *service) Remove(ctx context.Context, key string) error {
	return classify(s.objects.Delete(s.bucket, key).Context(ctx).Do(s.billing...))
}

// classify turns an SDK error into one that bucket.Service may return.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if unreadable, ok := errors.AsType[*profile.Unreadable](err); ok {
		return unreadable
	}
	if reply, answered := errors.AsType[*googleapi.Error](err); answered {
		code := ""
		if len(reply.Errors) > 0 {
			code = reply.Errors[0].Reason
		}
		return bucket.StatusError(reply.Code, code, reply.Message)
	}
	return bucket.Unreachable(err)
}
