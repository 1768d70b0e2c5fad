package legacy

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// savedSettings are those of the other plugin's settings that have another name here.
type savedSettings struct {
	Timeout          loose.Int  `json:"timeout"`
	UseCustomTLS     loose.Bool `json:"useCustomTLS"`
	AllowInsecureTLS loose.Bool `json:"allowInsecureTLS"`
	UseCertContent   loose.Bool `json:"useCertContent"`
	CertPath         string     `json:"certPath"`
	RootPath         string     `json:"rootPath"`
	CAPath           string     `json:"caPath"`
}

// Settings returns a data source's settings in this plugin's terms. Where a
// setting is there under both names, ours holds.
func Settings(jsonData []byte, secure map[string]string) ([]byte, map[string]string, error) {
	if len(jsonData) == 0 {
		return jsonData, secure, nil
	}
	var old savedSettings
	var settings map[string]json.RawMessage
	if err := cmp.Or(loose.Decode(jsonData, &old), loose.Decode(jsonData, &settings)); err != nil {
		return nil, nil, err
	}
	fill := func(name, value string) {
		if own := string(settings[name]); own == "" || own == "null" || own == `""` {
			settings[name] = json.RawMessage(value)
		}
	}
	if old.Timeout > 0 {
		fill("queryTimeout", strconv.Quote(strconv.Itoa(int(old.Timeout))+"s"))
	}
	if old.UseCustomTLS {
		fill("tls", "true")
		fill("tlsSkipVerify", strconv.FormatBool(bool(old.AllowInsecureTLS)))
		var on loose.Bool
		if err := on.UnmarshalJSON(settings["tls"]); err == nil && on {
			if secure, err = old.certificates(secure); err != nil {
				return nil, nil, err
			}
		}
	}
	jsonData, err := json.Marshal(settings)
	return jsonData, secure, err
}

func (old savedSettings) certificates(secure map[string]string) (map[string]string, error) {
	translated := map[string]string{}
	maps.Copy(translated, secure)
	for _, c := range []struct{ own, content, pathName, path string }{
		{"tlsCACert", "caContent", "caPath", old.CAPath},
		{"tlsClientCert", "certContent", "certPath", old.CertPath},
		{"tlsClientKey", "rootContent", "rootPath", old.RootPath},
	} {
		switch {
		case secure[c.own] != "":
		case bool(old.UseCertContent) || c.path == "":
			translated[c.own] = secure[c.content]
		default:
			return nil, fault.Invalid.Errorf("%s: this plugin reads no files on Grafana's server; put the file's content in secureJsonData.%s", c.pathName, c.own)
		}
	}
	return translated, nil
}
