//go:build slow

package production

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/armon/go-socks5"
	"github.com/grafana/grafana-plugin-sdk-go/backend/proxy"

	"zerorow/dev/internal/host"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := host.Listen(0)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func closedPort(t *testing.T) string {
	t.Helper()
	listener := listen(t)
	must(t, listener.Close())
	return listener.Addr().String()
}

// forward is a port forward to a real node, which a test can hold up or cut.
type forward struct {
	address string
	held    sync.RWMutex // answers wait while it is locked
	passed  atomic.Int64 // bytes of answers

	mu    sync.Mutex
	conns []net.Conn
}

func startForward(t *testing.T, node string) *forward {
	t.Helper()
	listener := listen(t)
	f := &forward{address: listener.Addr().String()}
	t.Cleanup(f.cut)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go f.relay(client, node)
		}
	}()
	return f
}

func (f *forward) relay(client net.Conn, node string) {
	defer client.Close()
	server, err := net.Dial("tcp", node)
	if err != nil {
		return
	}
	f.mu.Lock()
	f.conns = append(f.conns, client)
	f.mu.Unlock()
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(heldWriter{f, client}, server)
}

func (f *forward) cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, conn := range f.conns {
		conn.Close()
	}
	f.conns = nil
}

type heldWriter struct {
	forward *forward
	client  io.Writer
}

func (w heldWriter) Write(p []byte) (int, error) {
	w.forward.held.RLock()
	defer w.forward.held.RUnlock()
	w.forward.passed.Add(int64(len(p)))
	return w.client.Write(p)
}

func firstNode(source host.DataSource) string {
	node, _, _ := strings.Cut(source.URL, ",")
	return node
}

func TestBehindAPortForwardOnlyTheContactPointIsUsed(t *testing.T) {
	t.Parallel()
	source := onSharedNode(t, map[string]any{"discoverHosts": false})
	forward := startForward(t, firstNode(source))
	source.URL = strings.Replace(forward.address, "127.0.0.1", "localhost", 1)
	caller := launch(t, host.Options{}).Admin(source)
	must(t, mainJob(t.Context(), caller))

	for _, pause := range []time.Duration{0, 0, 3 * time.Second, 0} {
		forward.cut()
		time.Sleep(pause) // time for the driver to reconnect, and learn the node's own address
		before := forward.passed.Load()
		must(t, readBack(t.Context(), caller))
		if forward.passed.Load() == before {
			t.Fatal("the plugin went round the port forward")
		}
	}
}

func TestASettingsChangeLetsRunningQueriesFinish(t *testing.T) {
	t.Parallel()
	direct := onSharedNode(t, map[string]any{"discoverHosts": false})
	forward := startForward(t, firstNode(direct))
	caller := launch(t, host.Options{}).Admin(direct)
	caller.Source.URL = forward.address
	must(t, mainJob(t.Context(), caller))

	forward.held.Lock()
	running := make(chan error)
	go func() { running <- expect(t.Context(), caller, `{"datapoints": ["temp"]}`, monthly) }()
	time.Sleep(time.Second)
	changed := readBack(t.Context(), caller.Plugin.Admin(direct.With(nil)))
	time.Sleep(6 * time.Second) // the SDK disposes of the old instance after five
	forward.held.Unlock()
	must(t, errors.Join(changed, <-running))
}

// privateDNS knows one name, which only the proxy can resolve.
type privateDNS struct{}

func (privateDNS) Resolve(ctx context.Context, name string) (context.Context, net.IP, error) {
	if name != "cassandra.test" {
		return ctx, nil, errors.New("unknown name")
	}
	return ctx, net.IPv4(127, 0, 0, 1), nil
}

func TestSecureSocksProxy(t *testing.T) {
	t.Parallel()
	source := onSharedNode(t, nil)
	forward := startForward(t, firstNode(source))
	_, port, err := net.SplitHostPort(firstNode(source))
	must(t, err)
	source.URL = "cassandra.test:" + port

	authority := newIdentity(t, nil, "authority.test")
	grafana, server := newIdentity(t, authority, "grafana.test"), newIdentity(t, authority, "proxy.test")
	trusted := x509.NewCertPool()
	trusted.AddCert(authority.certificate)
	socks, err := socks5.New(&socks5.Config{
		Resolver: privateDNS{},
		Logger:   log.New(io.Discard, "", 0),
		Dial: func(_ context.Context, network, address string) (net.Conn, error) {
			if !strings.HasSuffix(address, ":"+port) {
				return nil, errors.New("connection refused")
			}
			return net.Dial(network, forward.address)
		},
	})
	must(t, err)
	listener := tls.NewListener(listen(t), &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{server.certificate.Raw}, PrivateKey: server.key}},
		ClientCAs:    trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	})
	go socks.Serve(listener) //nolint:errcheck // It returns when the listener closes.

	plugin := launch(t, host.Options{})
	var caller host.Caller
	for _, enabled := range []any{true, "true"} {
		caller = plugin.Admin(host.NewDataSource(source.URL, source.JSONData).With(map[string]any{"enableSecureSocksProxy": enabled}))
		caller.Grafana = map[string]string{
			proxy.PluginSecureSocksProxyEnabled:            "true",
			proxy.PluginSecureSocksProxyProxyAddress:       listener.Addr().String(),
			proxy.PluginSecureSocksProxyServerName:         "proxy.test",
			proxy.PluginSecureSocksProxyRootCAsContents:    authority.certPEM,
			proxy.PluginSecureSocksProxyClientCertContents: grafana.certPEM,
			proxy.PluginSecureSocksProxyClientKeyContents:  grafana.keyPEM,
		}
		must(t, mainJob(t.Context(), caller))
	}

	forward.cut()
	time.Sleep(3 * time.Second) // time for the driver to reconnect, and learn the node's own address
	before := forward.passed.Load()
	must(t, readBack(t.Context(), caller))
	if forward.passed.Load() == before {
		t.Error("the plugin went round the proxy")
	}

	withoutProxy := plugin.Admin(host.NewDataSource(forward.address, caller.Source.JSONData))
	wantMention(t, saveAndTest(t.Context(), withoutProxy), "enableSecureSocksProxy")
}
