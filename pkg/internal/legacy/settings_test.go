package legacy

import (
	"maps"
	"strings"
	"testing"
)

func TestSettingsGetTheirNamesHere(t *testing.T) {
	contents := map[string]string{"password": "p", "caContent": "ca", "certContent": "cert", "rootContent": "key"}
	for _, c := range []struct {
		saved, want string
		own         map[string]string // secrets under our names, given
		wantOwn     string
	}{
		{saved: `{"timeout":5}`, want: `{"queryTimeout":"5s","timeout":5}`},
		{saved: `{"timeout":"5","queryTimeout":"1m"}`, want: `{"queryTimeout":"1m","timeout":"5"}`},
		{saved: `{"timeout":null,"allowInsecureTLS":true,"caPath":"/ca"}`, want: `{"allowInsecureTLS":true,"caPath":"/ca","timeout":null}`},
		{saved: `{"useCustomTLS":true,"tls":false,"caPath":"/ca"}`, want: `"tls":false`},
		{saved: `{"useCustomTLS":"true","allowInsecureTLS":true}`, want: `"tls":true,"tlsSkipVerify":true`, wantOwn: "ca cert key"},
		{saved: `{"useCustomTLS":true,"useCertContent":true,"caPath":"/ca"}`, want: `"tls":true,"tlsSkipVerify":false`, wantOwn: "ca cert key"},
		{saved: `{"useCustomTLS":true,"caPath":"/ca"}`, own: map[string]string{"tlsCACert": "new"}, want: `"tls":true`, wantOwn: "new cert key"},
	} {
		given := maps.Clone(contents)
		maps.Copy(given, c.own)
		jsonData, secure, err := Settings([]byte(c.saved), given)
		own := strings.TrimSpace(secure["tlsCACert"] + " " + secure["tlsClientCert"] + " " + secure["tlsClientKey"])
		if err != nil || !strings.Contains(string(jsonData), c.want) || own != c.wantOwn || secure["password"] != "p" {
			t.Errorf("%s: got %s, %v and %v; want %s and %q", c.saved, jsonData, secure, err, c.want, c.wantOwn)
		}
	}
}

func TestAPathIsAnsweredWithTheSettingToUse(t *testing.T) {
	for path, setting := range map[string]string{"caPath": "tlsCACert", "certPath": "tlsClientCert", "rootPath": "tlsClientKey"} {
		_, _, err := Settings([]byte(`{"useCustomTLS": true, "`+path+`": "/some.pem"}`), nil)
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), setting) {
			t.Errorf("%s: got %v, want a message that names %s", path, err, setting)
		}
	}
}
