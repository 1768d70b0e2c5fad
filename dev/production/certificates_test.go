//go:build slow

package production

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// identity is a certificate and its key.
type identity struct {
	certificate     *x509.Certificate
	key             *ecdsa.PrivateKey
	certPEM, keyPEM string
}

// newIdentity returns a certificate for DNS names and no IP address, or a new authority if there is no issuer.
func newIdentity(t *testing.T, issuer *identity, names ...string) *identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: names[0]}, DNSNames: names,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		BasicConstraintsValid: true, IsCA: issuer == nil,
	}
	if issuer == nil {
		template.KeyUsage = x509.KeyUsageCertSign
		issuer = &identity{certificate: template, key: key}
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.key)
	must(t, err)
	certificate, err := x509.ParseCertificate(certDER)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return &identity{
		certificate: certificate, key: key,
		certPEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		keyPEM:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})),
	}
}

// encryption returns a node's client_encryption_options, with a certificate for localhost and cassandra.test.
func encryption(t *testing.T, authority *identity, mutual bool) map[string]any {
	t.Helper()
	node := newIdentity(t, authority, "cassandra.test", "localhost")
	keystore, truststore := filepath.Join(t.TempDir(), "node.pem"), filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(keystore, []byte(node.keyPEM+node.certPEM), 0o600))
	must(t, os.WriteFile(truststore, []byte(authority.certPEM), 0o600))
	return map[string]any{
		"enabled": true, "optional": false, "require_client_auth": mutual, "keystore": keystore, "truststore": truststore,
		"ssl_context_factory": map[string]any{"class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory"},
	}
}
