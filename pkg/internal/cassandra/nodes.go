package cassandra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/fault"
)

const (
	defaultPort = "9042"

	// maxSilence is how long a node may send nothing before it counts as hung. The driver
	// asks for a sign of life on every connection each five seconds.
	maxSilence = 15 * time.Second
)

// contact is a contact point.
type contact struct {
	address string         // host:port, as it is dialled
	alias   netip.AddrPort // what the driver knows it by
}

// parseContact reads host or host:port. The driver would resolve a name itself and then forget it, but a
// proxy needs the name and TLS verifies it. So a name gets an alias in the reserved range 240.0.0.0/4.
func parseContact(text string, index int) (contact, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.Trim(text, "[]"), defaultPort
	}
	ip, notIP := netip.ParseAddr(host)
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 || host == "" || notIP != nil && strings.ContainsAny(host, ":/@ ") {
		return contact{}, fault.Invalid.Errorf("hosts or url: contact point %d is not host or host:port, such as cassandra.example.com:9042", index+1)
	}
	if notIP != nil || ip.IsUnspecified() || ip.Zone() != "" {
		ip = netip.AddrFrom4([4]byte{240, 0, byte(index >> 8), byte(index)})
	}
	return contact{net.JoinHostPort(host, port), netip.AddrPortFrom(ip.Unmap(), uint16(number))}, nil
}

// nodes decides, for one session, which nodes the driver uses and how it reaches them.
type nodes struct {
	config   Config
	contacts []contact

	mu          sync.Mutex
	local       string          // the data centre in use
	datacenters map[string]bool // all that were seen
	failure     error           // the last failed connection, explained
}

func newNodes(config Config) (*nodes, error) {
	contacts, err := parseContacts(config.Hosts)
	return &nodes{config: config, contacts: contacts, local: config.LocalDatacenter, datacenters: map[string]bool{}}, err
}

// CheckHosts says what is wrong with a list of contact points, without connecting.
func CheckHosts(hosts []string) error {
	_, err := parseContacts(hosts)
	return err
}

func parseContacts(hosts []string) (contacts []contact, err error) {
	if len(hosts) == 0 {
		return nil, fault.Invalid.Errorf("hosts or url: give at least one contact point, as host or host:port")
	}
	for i, text := range hosts {
		contact, err := parseContact(text, i)
		if err != nil {
			return nil, err
		}
		contacts = append(contacts, contact)
	}
	return contacts, nil
}

func (n *nodes) driverAddresses() []string {
	var addresses []string
	for _, contact := range n.contacts {
		addresses = append(addresses, contact.alias.String())
	}
	return addresses
}

// address returns where to dial a node, and whether that is a contact point.
func (n *nodes) address(host *gocql.HostInfo) (string, bool) {
	known := host.ConnectAddressAndPort()
	for _, contact := range n.contacts {
		if contact.alias.String() == known {
			return contact.address, true
		}
	}
	return known, false
}

// Accept keeps requests inside one data centre: LOCAL_QUORUM in another would not see what was just written.
// The first node offered is the contact point that describes the cluster, and may be anywhere.
func (n *nodes) Accept(host *gocql.HostInfo) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	first := len(n.datacenters) == 0
	n.datacenters[host.DataCenter()] = true
	n.local = cmp.Or(n.local, host.DataCenter())
	return first || host.DataCenter() == n.local
}

func (n *nodes) inManyDatacenters() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.datacenters) > 1
}

var errNotContact = errors.New("not a contact point, and discoverHosts is off")

// DialHost also enforces DiscoverHosts. The driver's own switch lasts only until it
// first reconnects, and then leaves the session without nodes.
func (n *nodes) DialHost(ctx context.Context, host *gocql.HostInfo) (*gocql.DialedHost, error) {
	address, isContact := n.address(host)
	if !isContact && !n.config.DiscoverHosts {
		return nil, errNotContact
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := cmp.Or[gocql.Dialer](n.config.Dialer, &net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	watched := &nodeConn{Conn: conn, node: &net.TCPAddr{IP: host.ConnectAddress(), Port: host.Port()}}
	return gocql.WrapTLS(ctx, watched, address, n.config.TLS)
}

// ObserveConnect keeps the cause of a failure, which the driver's own error holds only as text, if at all.
func (n *nodes) ObserveConnect(attempt gocql.ObservedConnect) {
	if attempt.Err == nil || errors.Is(attempt.Err, errNotContact) {
		return
	}
	address, _ := n.address(attempt.Host)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.failure = fault.Unavailable.Errorf("cannot connect to Cassandra at %s: %s (%v)", address, n.config.causeOf(attempt.Err), attempt.Err)
}

// explain says why a session could not be opened.
func (n *nodes) explain(err error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.datacenters) > 0 && !n.datacenters[n.local] {
		return fault.Invalid.Errorf("localDatacenter: the cluster has no data centre %q, only %s",
			n.local, strings.Join(slices.Sorted(maps.Keys(n.datacenters)), ", "))
	}
	if n.failure != nil {
		return n.failure
	}
	if errors.Is(err, gocql.ErrNoConnectionsStarted) && !n.config.DiscoverHosts {
		return fault.Invalid.Errorf("hosts: with discoverHosts off, the contact points must be in the data centre %q", n.local)
	}
	return fault.Unavailable.Errorf("cannot connect to Cassandra: %w", err)
}

var errSilent = fmt.Errorf("the node sent nothing for %s", maxSilence)

// nodeConn ends a connection to a node that hangs, so that its requests move to other nodes.
// The driver alone would go on using it for minutes.
type nodeConn struct {
	net.Conn
	node *net.TCPAddr
}

func (c *nodeConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(maxSilence)); err != nil {
		return 0, err
	}
	count, err := c.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return count, errors.Join(errSilent, c.Close())
	}
	return count, err
}

// RemoteAddr hides a proxy, whose port the driver would take for the node's.
func (c *nodeConn) RemoteAddr() net.Addr { return c.node }
