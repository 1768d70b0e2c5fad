package plugin

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"strings"
	"time"

	"github.com/gocql/gocql"
	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// connectionSettings are the part of jsonData that says how to reach the cluster.
type connectionSettings struct {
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
}

func readConnection(_ context.Context, instance backend.DataSourceInstanceSettings) (cassandra.Config, error) {
	given := connectionSettings{DiscoverHosts: true}
	if err := loose.Decode(instance.JSONData, &given); err != nil {
		return cassandra.Config{}, err
	}
	config := cassandra.Config{
		Hosts:                 splitNames(instance.URL),
		User:                  cmp.Or(string(given.User), instance.User),
		Password:              instance.DecryptedSecureJSONData["password"],
		AllowedAuthenticators: splitNames(given.AllowedAuthenticators...),
		LocalDatacenter:       trim(given.LocalDatacenter),
		DiscoverHosts:         bool(given.DiscoverHosts),
		Timeout:               cmp.Or(time.Duration(given.QueryTimeout), 30*time.Second),
		AllowWrites:           bool(given.AllowWrites),
	}
	if len(config.Hosts) == 0 {
		return config, fault.Invalid.Errorf("url is empty: give one or more nodes, as host or host:port")
	}
	var err error
	if config.Consistency, err = gocql.ParseConsistencyWrapper(cmp.Or(strings.ToUpper(trim(given.Consistency)), "LOCAL_QUORUM")); err != nil {
		return config, fault.Invalid.Errorf("unknown consistency %q: use a level such as LOCAL_QUORUM, QUORUM or LOCAL_ONE", given.Consistency)
	}
	if given.TLS {
		config.TLS, err = given.tlsConfig(instance.DecryptedSecureJSONData)
	}
	return config, err
}

func (given connectionSettings) tlsConfig(secure map[string]string) (*tls.Config, error) {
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
