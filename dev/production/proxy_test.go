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

func TestBehindAPortForwardOnlyTheContactPointIsUsed(t *testing.T) {
	t.Parallel()
	source := onSharedNode(t, map[string]any{"discoverHosts": false})
	forward := startForward(t, nil)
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
	forward := startForward(t, nil)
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
	forward := startForward(t, nil)
	_, port, err := net.SplitHostPort(forward.node)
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
