package cassandra

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/fault"
)

// Explain gives an error of the driver or of a context its fault.Kind. Errors
// that have one already pass unchanged, and so do those that it does not know.
func Explain(err error) error {
	if err == nil || fault.KindOf(err) != fault.Internal {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return fault.Canceled.Errorf("the request was cancelled: %w", err)
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, gocql.ErrTimeoutNoResponse) {
		return fault.Timeout.Errorf("no answer within queryTimeout: %w", err)
	}
	if errors.Is(err, gocql.ErrFrameTooBig) {
		return fault.Invalid.Errorf("a page of rows has over 256 MiB: leave out the widest columns: %w", err)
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
	if short, ok := errors.AsType[*gocql.RequestErrUnavailable](err); ok {
		return fault.Unavailable.Errorf("too few Cassandra replicas are up: %s needs %d, and %d can be reached: %w",
			short.Consistency, short.Required, short.Alive, err)
	}
	if slow, ok := errors.AsType[*gocql.RequestErrReadTimeout](err); ok {
		return tooFewAnswers(slow.Consistency, slow.BlockFor, slow.Received, err)
	}
	if slow, ok := errors.AsType[*gocql.RequestErrWriteTimeout](err); ok {
		return tooFewAnswers(slow.Consistency, slow.BlockFor, slow.Received, err)
	}
	if _, ok := errors.AsType[gocql.RequestError](err); ok {
		return fault.Unavailable.Errorf("Cassandra failed: %w", err)
	}
	if isConnectionLost(err) {
		return fault.Unavailable.Errorf("no answer from Cassandra: %w", err)
	}
	return err
}

func tooFewAnswers(level gocql.Consistency, needed, answered int, err error) error {
	return fault.Unavailable.Errorf("too few Cassandra replicas answered in time: %s needs %d, and %d did: %w", level, needed, answered, err)
}

var connectionErrors = []error{
	io.EOF, io.ErrUnexpectedEOF, errSilent,
	gocql.ErrConnectionClosed, gocql.ErrSessionClosed, gocql.ErrNoConnections, gocql.ErrNoStreams, gocql.ErrTooManyTimeouts,
}

// brokenFrame matches the driver's errors for a connection that ended in mid-answer or stopped answering. They wrap nothing.
var brokenFrame = regexp.MustCompile(`^(unable to read frame body|gocql: heartbeat failed|gocql: unsupported protocol response version)`)

// isConnectionLost reports whether err is known to mean a broken connection. No other may end a session, which all queries share.
func isConnectionLost(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || brokenFrame.MatchString(err.Error()) ||
		slices.ContainsFunc(connectionErrors, func(known error) bool { return errors.Is(err, known) })
}

func isOverloaded(err error) bool {
	refusal, ok := errors.AsType[gocql.RequestError](err)
	return ok && refusal.Code() == gocql.ErrCodeOverloaded
}

// isBehindOnSchema reports whether a replica has yet to hear of a table that its coordinator knows.
func isBehindOnSchema(err error) bool {
	refusal, ok := errors.AsType[gocql.RequestError](err)
	return ok && strings.Contains(refusal.Message(), "INCOMPATIBLE_SCHEMA")
}

// attemptsFor returns how often in all to try a request that fails with err.
func attemptsFor(err error) int {
	switch {
	case IsMissing(err):
		return 3 // another node may have heard of a new table
	case isBehindOnSchema(err):
		return int(schemaLag / schemaPause)
	case isConnectionLost(err):
		return len(reconnectPauses) + 3 // the last two on new sessions
	case isOverloaded(err):
		return len(overloadPauses) + 1
	}
	refusal, ok := errors.AsType[gocql.RequestError](err)
	if !ok {
		return 1
	}
	switch refusal.Code() {
	case gocql.ErrCodeReadTimeout, gocql.ErrCodeWriteTimeout, gocql.ErrCodeUnavailable, gocql.ErrCodeBootstrapping:
		return 2 // another coordinator may know better, but more would add to an overload
	}
	return 1
}

// causeOf says, in the settings' terms, why a connection to a node failed.
// The driver and a SOCKS proxy give most causes as text alone.
func (c Config) causeOf(err error) string {
	says := func(phrase string) bool { return strings.Contains(err.Error(), phrase) }
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, wrongCA := errors.AsType[x509.UnknownAuthorityError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknownName := errors.AsType[*net.DNSError](err)
	refusal, refused := errors.AsType[gocql.RequestError](err)
	switch {
	case refused && refusal.Code() == gocql.ErrCodeCredentials:
		return "the login was refused; check user and password"
	case says("authentication required"):
		return "it needs a login; set user and password"
	case says("unexpected authenticator"):
		return "its authenticator is not a known one; if you trust it with the password, add its class to allowedAuthenticators"
	case says("socks connect"):
		return "the secure SOCKS proxy could not reach it"
	case wrongName:
		return "its certificate is for another name; set serverName to a name in the certificate"
	case wrongCA:
		return "its certificate is signed by an unknown authority; put that authority's certificate in tlsCACert"
	case badCertificate:
		return "its certificate is not valid"
	case says("remote error: tls"):
		return "it refused the TLS handshake; it may need tlsClientCert and tlsClientKey, signed by an authority that it trusts"
	case unknownName:
		return "its name was not found; check the contact points in hosts"
	case says("refused"):
		return "nothing listens there; check that Cassandra is running, and the port in hosts"
	case says("dial tcp"):
		return "it cannot be reached; check hosts and firewalls"
	case c.TLS != nil:
		return "it did not complete the TLS handshake; check that it has TLS on, and whether it needs tlsClientCert and tlsClientKey"
	}
	return "it did not answer in CQL; check the port in hosts, and whether it needs tls"
}

// refusedWith reports whether the server called a statement invalid, in any of these words.
func refusedWith(err error, phrases ...string) bool {
	refusal, ok := errors.AsType[gocql.RequestError](err)
	return ok && refusal.Code() == gocql.ErrCodeInvalid &&
		slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(refusal.Message(), phrase) })
}

// IsMissing reports whether err says that a keyspace or table does not exist.
func IsMissing(err error) bool {
	return refusedWith(err, "does not exist", "doesn't exist", "unconfigured table")
}

// IsTooManyKeys reports whether a guardrail refused a statement for its IN lists.
func IsTooManyKeys(err error) bool {
	return refusedWith(err, "partition_keys_in_select", "in_select_cartesian_product")
}

// IsReadFailure reports whether replicas gave up on a read, as they do when it meets too many tombstones.
func IsReadFailure(err error) bool {
	_, failed := errors.AsType[*gocql.RequestErrReadFailure](err)
	return failed
}
