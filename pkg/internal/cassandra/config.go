package cassandra

import (
	"crypto/tls"
	"fmt"
	"strings"
	"time"

	"github.com/gocql/gocql"
	"github.com/grafana/grafana-plugin-sdk-go/backend/log"
)

// Config says how to reach a cluster.
type Config struct {
	Hosts                 []string // contact points, as host or host:port
	User, Password        string
	AllowedAuthenticators []string
	Consistency           gocql.Consistency
	LocalDatacenter       string // default: that of the contact point which answers
	DiscoverHosts         bool
	TLS                   *tls.Config  // nil for a plain connection
	Dialer                gocql.Dialer // nil to dial directly
	Timeout               time.Duration
	AllowWrites           bool // without it, the client sends nothing but SELECT
}

const connectTimeout = 5 * time.Second

// open connects a new session.
func (c Config) open(nodes *nodes) (*gocql.Session, error) {
	// The driver keeps its round-robin policy. The token-aware one reads keyspace metadata,
	// and panics there on an aggregate without a final function, whoever created it.
	cluster := gocql.NewCluster(nodes.driverAddresses()...)
	cluster.Port = int(nodes.contacts[0].alias.Port()) // for nodes that do not announce theirs
	cluster.HostDialer, cluster.HostFilter, cluster.ConnectObserver = nodes, nodes, nodes
	cluster.Logger = driverLog{}
	cluster.ProtoVersion = 4
	cluster.Consistency = c.Consistency
	if c.Consistency == gocql.LocalQuorum || c.Consistency == gocql.LocalOne {
		// Guardrails judge the serial level of every write, even one without a condition.
		cluster.SerialConsistency = gocql.LocalSerial
	}
	cluster.ConnectTimeout = connectTimeout
	cluster.Timeout = c.Timeout
	cluster.ReconnectInterval = time.Second
	cluster.ReconnectionPolicy = &gocql.ConstantReconnectionPolicy{MaxRetries: 1}
	cluster.Events.DisableSchemaEvents = true
	// A node that is down never agrees, so the default would cost a minute for each table.
	cluster.MaxWaitSchemaAgreement = 5 * time.Second
	// Coalescing triples the latency of a lone request.
	cluster.WriteCoalesceWaitTime = 0
	// With cached metadata, a table that was altered decodes to wrong values.
	cluster.DisableSkipMetadata = true
	if c.User != "" {
		cluster.Authenticator = gocql.PasswordAuthenticator{
			Username: c.User, Password: c.Password, AllowedAuthenticators: c.AllowedAuthenticators,
		}
	}
	session, err := cluster.CreateSession()
	if err != nil {
		return nil, nodes.explain(err)
	}
	return session, nil
}

// driverLog keeps the driver's remarks at debug level: it repeats them every second while a node is down.
type driverLog struct{}

func (driverLog) Print(v ...any)                   { log.DefaultLogger.Debug(strings.TrimSpace(fmt.Sprint(v...))) }
func (d driverLog) Println(v ...any)               { d.Print(fmt.Sprintln(v...)) }
func (d driverLog) Printf(format string, v ...any) { d.Print(fmt.Sprintf(format, v...)) }
