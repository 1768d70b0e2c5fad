package plugin

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/log"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// The status that proxies use for a caller who has left.
const statusCanceled = 499

var statuses = map[fault.Kind]int{
	fault.Internal:    http.StatusInternalServerError,
	fault.Invalid:     http.StatusBadRequest,
	fault.Forbidden:   http.StatusForbidden,
	fault.NotFound:    http.StatusNotFound,
	fault.Conflict:    http.StatusConflict,
	fault.TooLarge:    http.StatusRequestEntityTooLarge,
	fault.Unsupported: http.StatusUnsupportedMediaType,
	fault.Busy:        http.StatusTooManyRequests,
	fault.Unavailable: http.StatusServiceUnavailable,
	fault.Timeout:     http.StatusServiceUnavailable,
	fault.Canceled:    statusCanceled,
}

// failure is an error as it leaves the plugin.
type failure struct {
	kind    fault.Kind
	message string
}

// attempt runs work, and returns nil if it neither fails nor panics.
func attempt(ctx context.Context, work func() error) *failure {
	if err := fault.Guard(work); err != nil {
		return failureOf(ctx, err)
	}
	return nil
}

func failureOf(ctx context.Context, err error) *failure {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		err = cassandra.Explain(err)
	}
	if panicked, ok := errors.AsType[*fault.PanicError](err); ok {
		log.DefaultLogger.FromContext(ctx).Error("Recovered from a panic", "error", err, "stack", string(panicked.Stack))
	}
	// A message that is not UTF-8 would fail every query of the request.
	return &failure{fault.KindOf(err), strings.ToValidUTF8(err.Error(), "\uFFFD")}
}

func (f *failure) status() int { return statuses[f.kind] }

// dataResponse blames the plugin only for its own bugs.
func (f *failure) dataResponse() backend.DataResponse {
	status, source := backend.Status(f.status()), backend.ErrorSourceDownstream
	switch f.kind {
	case fault.Internal:
		source = backend.ErrorSourcePlugin
	case fault.Timeout:
		status = backend.StatusTimeout
	case fault.Canceled: // The SDK's metrics tell this from a failure by the error itself.
		return backend.DataResponse{Status: status, ErrorSource: source, Error: context.Canceled}
	}
	return backend.ErrDataResponseWithSource(status, source, f.message)
}
