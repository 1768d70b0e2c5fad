package cassandra

import (
	"crypto/tls"
	"time"

	"github.com/gocql/gocql"
)

// Config says how to reach a cluster.
type Config struct {
	Hosts                 []string // contact points, as host or host:port
	User, Password        string
	AllowedAuthenticators []string
	Consistency           gocql.Consistency
	LocalDatacenter       string
	DiscoverHosts         bool
	TLS                   *tls.Config  // nil for a plain connection
	Dialer                gocql.Dialer // nil to dial directly
	Timeout               time.Duration
	AllowWrites           bool // without it, the client sends nothing but SELECT
}

const connectTimeout = 5 * time.Second

func (c Config) cluster() *gocql.ClusterConfig {
	cluster := gocql.NewCluster(c.Hosts...)
	cluster.ProtoVersion = 4
	cluster.Consistency = c.Consistency
	cluster.ConnectTimeout = connectTimeout
	cluster.Timeout = c.Timeout
	cluster.Dialer = c.Dialer
	cluster.ReconnectInterval = time.Second
	cluster.RetryPolicy = &gocql.SimpleRetryPolicy{NumRetries: 2}
	// Coalescing triples the latency of a lone request.
	cluster.WriteCoalesceWaitTime = 0
	// With cached metadata, a table that was altered decodes to wrong values.
	cluster.DisableSkipMetadata = true
	// Not token-aware: that policy reads keyspace metadata, and gocql panics
	// there on an aggregate without a final function, whoever created it.
	if c.LocalDatacenter != "" {
		cluster.PoolConfig.HostSelectionPolicy = gocql.DCAwareRoundRobinPolicy(c.LocalDatacenter)
	}
	cluster.DisableInitialHostLookup = !c.DiscoverHosts
	if c.User != "" {
		cluster.Authenticator = gocql.PasswordAuthenticator{
			Username: c.User, Password: c.Password, AllowedAuthenticators: c.AllowedAuthenticators,
		}
	}
	if c.TLS != nil {
		cluster.SslOpts = &gocql.SslOptions{Config: c.TLS, EnableHostVerification: !c.TLS.InsecureSkipVerify}
	}
	return cluster
}
