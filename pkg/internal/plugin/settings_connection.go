package plugin

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"
	"time"

	"github.com/gocql/gocql"
	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/proxy"
	grafana "github.com/grafana/grafana-plugin-sdk-go/config"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// connectionJSON is the part of jsonData that says how to reach the cluster.
type connectionJSON struct {
	Hosts                 loose.Strings  `json:"hosts"`
	User                  loose.String   `json:"user"`
	AllowedAuthenticators loose.Strings  `json:"allowedAuthenticators"`
	Consistency           loose.String   `json:"consistency"`
	LocalDatacenter       loose.String   `json:"localDatacenter"`
	DiscoverHosts         loose.Bool     `json:"discoverHosts"`
	TLS                   loose.Bool     `json:"tls"`
	TLSSkipVerify         loose.Bool     `json:"tlsSkipVerify"`
	ServerName            loose.String   `json:"serverName"`
	QueryTimeout          loose.Duration `json:"queryTimeout"`
	AllowWrites           loose.Bool     `json:"allowWrites"`
	Proxy                 loose.Bool     `json:"enableSecureSocksProxy"`
	ProxyUser             loose.String   `json:"secureSocksProxyUsername"`
}

func readConnection(ctx context.Context, instance backend.DataSourceInstanceSettings) (cassandra.Config, error) {
	given := connectionJSON{DiscoverHosts: true, QueryTimeout: loose.Duration(30 * time.Second)}
	if err := loose.Decode(instance.JSONData, &given); err != nil {
		return cassandra.Config{}, err
	}
	config := cassandra.Config{
		Hosts:                 splitNames(given.Hosts...),
		User:                  cmp.Or(trim(given.User), strings.TrimSpace(instance.User)),
		Password:              instance.DecryptedSecureJSONData["password"],
		AllowedAuthenticators: splitNames(given.AllowedAuthenticators...),
		LocalDatacenter:       trim(given.LocalDatacenter),
		DiscoverHosts:         bool(given.DiscoverHosts),
		Timeout:               time.Duration(given.QueryTimeout),
		AllowWrites:           bool(given.AllowWrites),
	}
	if len(config.Hosts) == 0 {
		config.Hosts = splitNames(instance.URL)
	}
	if err := cassandra.CheckHosts(config.Hosts); err != nil {
		return config, err
	}
	if config.Timeout == 0 {
		return config, fault.Invalid.Errorf("queryTimeout must be longer than 0")
	}
	var err error
	if config.Consistency, err = parseConsistency(trim(given.Consistency)); err != nil {
		return config, err
	}
	if given.TLS {
		if config.TLS, err = given.tlsConfig(instance.DecryptedSecureJSONData); err != nil {
			return config, err
		}
	}
	if given.Proxy {
		if config.Dialer, err = given.proxyDialer(ctx, instance); err != nil {
			return config, fault.Invalid.Errorf("enableSecureSocksProxy: %w", err)
		}
	}
	return config, nil
}

func parseConsistency(name string) (gocql.Consistency, error) {
	level, err := gocql.ParseConsistencyWrapper(cmp.Or(name, "LOCAL_QUORUM"))
	if err != nil || level == gocql.Any {
		return level, fault.Invalid.Errorf("consistency %q is no level to read at: use one such as LOCAL_QUORUM, QUORUM or LOCAL_ONE", name)
	}
	return level, nil
}

func (given connectionJSON) tlsConfig(secure map[string]string) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: bool(given.TLSSkipVerify), ServerName: trim(given.ServerName)}
	if authorities := secure["tlsCACert"]; authorities != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			return nil, fault.Invalid.Errorf("tlsCACert holds no PEM certificate")
		}
	}
	if certificate, key := secure["tlsClientCert"], secure["tlsClientKey"]; certificate != "" || key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if err != nil {
			return nil, fault.Invalid.Errorf("tlsClientCert and tlsClientKey: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// proxyDialer builds the options itself. The SDK's ProxyClient takes a quoted "true" for off,
// and so would dial directly, and it panics on a user name that provisioning made a number.
func (given connectionJSON) proxyDialer(ctx context.Context, instance backend.DataSourceInstanceSettings) (gocql.Dialer, error) {
	server, err := grafana.GrafanaConfigFromContext(ctx).Proxy()
	if err != nil {
		return nil, err
	}
	client := proxy.New(&proxy.Options{
		Enabled: true, ClientCfg: server.ClientCfg, DatasourceName: instance.Name, DatasourceType: instance.Type,
		Auth: &proxy.AuthOptions{
			Username: cmp.Or(string(given.ProxyUser), instance.UID),
			Password: instance.DecryptedSecureJSONData["secureSocksProxyPassword"],
		},
	})
	if !client.SecureSocksProxyEnabled() {
		return nil, errors.New("this Grafana server has no secure SOCKS proxy")
	}
	dialer, err := client.NewSecureSocksProxyContextDialer()
	if err != nil {
		return nil, err
	}
	return dialer.(gocql.Dialer), nil
}
