package cassandra

import (
	"context"
	"errors"
	"strings"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/fault"
)

// Explain gives an error of the driver or of a context its fault.Kind. Errors
// that have one already pass unchanged.
func Explain(err error) error {
	if err == nil || fault.KindOf(err) != fault.Internal {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return fault.Canceled.Errorf("the request was cancelled: %w", err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.Timeout.Errorf("no answer within queryTimeout: %w", err)
	}
	if _, ok := errors.AsType[gocql.MarshalError](err); ok {
		return fault.Invalid.Errorf("%w", err)
	}
	if refusal, ok := errors.AsType[gocql.RequestError](err); ok {
		switch refusal.Code() {
		case gocql.ErrCodeSyntax, gocql.ErrCodeInvalid, gocql.ErrCodeConfig, gocql.ErrCodeFunctionFailure:
			return fault.Invalid.Errorf("refused by Cassandra: %w", err)
		case gocql.ErrCodeUnauthorized:
			return fault.Forbidden.Errorf("refused by Cassandra: %w", err)
		case gocql.ErrCodeAlreadyExists:
			return fault.Conflict.Errorf("refused by Cassandra: %w", err)
		}
	}
	return fault.Unavailable.Errorf("no answer from Cassandra: %w", err)
}

// refusedWith reports whether the server called a statement invalid, in any of these words.
func refusedWith(err error, phrases ...string) bool {
	refusal, ok := errors.AsType[gocql.RequestError](err)
	if !ok || refusal.Code() != gocql.ErrCodeInvalid {
		return false
	}
	for _, phrase := range phrases {
		if strings.Contains(refusal.Message(), phrase) {
			return true
		}
	}
	return false
}

// IsMissing reports whether err says that a keyspace or table does not exist.
func IsMissing(err error) bool { return refusedWith(err, "does not exist", "unconfigured table") }

func isTooManyKeys(err error) bool {
	return refusedWith(err, "partition_keys_in_select", "in_select_cartesian_product")
}
