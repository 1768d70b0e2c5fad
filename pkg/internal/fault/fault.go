// Package fault sorts errors by who can mend them, so that the Grafana edge can
// choose a status without knowing which package failed.
package fault

import (
	"errors"
	"fmt"
)

// Kind is the cause of a failure.
type Kind string

// The kinds. Their text appears in metrics.
const (
	Internal    Kind = "internal"    // a bug in the plugin
	Invalid     Kind = "invalid"     // bad input, or a query past a limit
	Forbidden   Kind = "forbidden"   // the caller or the Cassandra role may not
	NotFound    Kind = "not_found"   // absent, or hidden from the caller
	Conflict    Kind = "conflict"    // at odds with what is stored
	TooLarge    Kind = "too_large"   // a body past its limit
	Unsupported Kind = "unsupported" // a content type or encoding
	Busy        Kind = "busy"        // too much at once; safe to send again
	Unavailable Kind = "unavailable" // Cassandra failed; safe to send again
	Timeout     Kind = "timeout"     // the query's time ran out
	Canceled    Kind = "canceled"    // the caller left
)

type kindError struct {
	error
	kind Kind
}

func (e kindError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for an error of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), k}
}

// KindOf returns the outermost kind in err's chain, or Internal if there is none.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[kindError](err); ok {
		return e.kind
	}
	return Internal
}
