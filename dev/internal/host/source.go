package host

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"go.yaml.in/yaml/v3"

	"zerorow/internal/checkout"
	"zerorow/internal/dist"
)

// DataSource is a data source's settings, in the shape of Grafana's API and provisioning files.
type DataSource struct {
	ID       int64             `json:"id"                       yaml:"-"`
	UID      string            `json:"uid"                      yaml:"uid"`
	Name     string            `json:"name"                     yaml:"name"`
	Type     string            `json:"type"                     yaml:"type"`
	URL      string            `json:"url"                      yaml:"url"`
	User     string            `json:"user"                     yaml:"user"`
	JSONData map[string]any    `json:"jsonData"                 yaml:"jsonData"`
	Secrets  map[string]string `json:"secureJsonData,omitempty" yaml:"secureJsonData"`
	Version  int64             `json:"version"                  yaml:"-"` // a change makes the plugin start a new instance
}

var lastID atomic.Int64

// NewDataSource returns a data source for the cluster at address.
func NewDataSource(address string, jsonData map[string]any) DataSource {
	id := lastID.Add(1)
	uid := fmt.Sprint("source-", id)
	return DataSource{ID: id, UID: uid, Name: uid, Type: dist.PluginID}.at(address).With(jsonData)
}

// Provisioned returns the data source of provisioning/, pointed at the cluster at address.
func Provisioned(address string) (DataSource, error) {
	root, err := checkout.Root()
	if err != nil {
		return DataSource{}, err
	}
	path := filepath.Join(root, "provisioning", "datasources", "zerorow.yaml")
	content, err := os.ReadFile(path)
	if err != nil {
		return DataSource{}, err
	}
	var file struct{ Datasources []DataSource }
	if err := yaml.Unmarshal(content, &file); err != nil {
		return DataSource{}, fmt.Errorf("%s: %w", path, err)
	}
	if len(file.Datasources) != 1 {
		return DataSource{}, fmt.Errorf("%s: want one data source, found %d", path, len(file.Datasources))
	}
	source := file.Datasources[0]
	source.ID = lastID.Add(1)
	return source.at(address), source.check()
}

// at points the data source at a cluster: through hosts if it has them or needs them, else through url.
func (d DataSource) at(address string) DataSource {
	if d.JSONData["hosts"] != nil || strings.Contains(address, ",") {
		return d.With(map[string]any{"hosts": strings.Split(address, ",")})
	}
	d.URL = address
	return d.With(nil)
}

// check refuses what Grafana refuses to save or provision. It parses the URL of any kind
// of data source, after putting http:// before one that has no scheme.
func (d DataSource) check() error {
	address := d.URL
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if _, err := url.Parse(address); err != nil {
		return refuse(http.StatusBadRequest, "Validation error, invalid URL: %q", d.URL)
	}
	return nil
}

// With returns the next version of the data source, in which these entries of jsonData are set.
func (d DataSource) With(changes map[string]any) DataSource {
	merged := map[string]any{}
	maps.Copy(merged, d.JSONData)
	maps.Copy(merged, changes)
	d.JSONData = merged
	d.Version++
	return d
}

func (d DataSource) settings() (*backend.DataSourceInstanceSettings, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	jsonData, err := json.Marshal(d.JSONData)
	return &backend.DataSourceInstanceSettings{
		ID: d.ID, UID: d.UID, Name: d.Name, Type: d.Type, URL: d.URL, User: d.User,
		JSONData: jsonData, DecryptedSecureJSONData: d.Secrets, Updated: time.Unix(d.Version, 0),
	}, err
}

// shown returns the data source as a browser sees it: each secret is reduced to a flag.
func (d DataSource) shown() any {
	flags := map[string]bool{}
	for name := range d.Secrets {
		flags[name] = true
	}
	d.Secrets = nil
	return struct {
		DataSource
		SecureJSONFields map[string]bool `json:"secureJsonFields"`
	}{d, flags}
}

// replacing returns the data source as it is saved over old: omitted secrets are kept, and empty ones removed.
func (d DataSource) replacing(old DataSource) DataSource {
	secrets := map[string]string{}
	maps.Copy(secrets, old.Secrets)
	maps.Copy(secrets, d.Secrets)
	maps.DeleteFunc(secrets, func(_, secret string) bool { return secret == "" })
	d.ID, d.UID, d.Type, d.Version, d.Secrets = old.ID, old.UID, old.Type, old.Version, secrets
	return d.With(nil)
}
