package store

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v7"

	"lakesweep/internal/profile"
)

var (
	// ErrThrottled marks a failure as the store asking for fewer requests.
	ErrThrottled = errors.New("the store is throttling requests")
	// ErrDown marks a failure as not worth another try, because no request has succeeded for a long time.
	ErrDown = errors.New("the store has stopped answering")
)

const (
	maxFailedTries    = 7
	maxThrottledTries = 20
)

// Retry makes a request until it succeeds or fails for a reason that will last. It gives
// up after about a second of failures, or about twenty seconds of throttling.
//
// The SDKs' own retries are turned off. They give up too soon under throttling or not at all,
// their requests are missing from the cost report, and they do not cover a body that breaks off.
func Retry(ctx context.Context, request func() error) error {
	// The first try stays out of the library, whose set-up costs as much as decoding a small footer.
	first := request()
	if first == nil {
		return nil
	}
	var failed, throttled int
	try := func() (struct{}, error) {
		err := first
		if failed+throttled > 0 {
			err = request()
		}
		switch {
		case !Transient(err) || errors.Is(err, ErrDown):
			return struct{}{}, backoff.Permanent(err) // nil stays nil
		// Descriptors come free as other requests end.
		case errors.Is(err, ErrThrottled), errors.Is(Shortage(err), syscall.EMFILE):
			throttled++
		default:
			failed++
		}
		if failed == maxFailedTries || throttled == maxThrottledTries {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	pauses := &backoff.ExponentialBackOff{
		InitialInterval:     20 * time.Millisecond,
		MaxInterval:         1500 * time.Millisecond,
		Multiplier:          2,
		RandomizationFactor: 1.0 / 3,
	}
	_, err := backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return backoff.AsRetryError(err).LastErr
}

// Transient reports whether a driver's error may go away if the request is made again.
func Transient(err error) bool {
	if unreadable, ok := errors.AsType[*profile.Unreadable](err); ok {
		return unreadable.Reason == profile.Unreachable
	}
	return err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrBadSetting)
}
