package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"zerorow/dev/internal/host"
	"zerorow/internal/dist"
)

// The release's test checks that the files which plugin.json names are in the zip.
func TestManifestFollowsGrafanasRules(t *testing.T) {
	path := files(t, "plugin.json")[0]
	var keys object
	decodeFile(t, path, &keys)
	known := strings.Fields(`$schema type name id info dependencies category backend executable metrics alerting annotations
		logs tracing streaming includes routes queryOptions multiValueFilterOperators state`)
	for key := range keys {
		if !slices.Contains(known, key) {
			t.Errorf("Grafana knows no key %q for a data source", key)
		}
	}

	var m struct {
		Type, Name, ID, Executable              string
		Backend, Metrics, Alerting, Annotations bool
		Dependencies                            struct{ GrafanaDependency string }
		Info                                    struct {
			Version, Updated string
			Keywords         []string
			Logos            struct{ Small, Large string }
		}
	}
	decodeFile(t, path, &m)
	for rule, holds := range map[string]bool{
		"it is a data source with a name":           m.Type == "datasource" && m.Name != "",
		"its id is org-name-datasource":             regexp.MustCompile(`^[0-9a-z]+-[0-9a-z]+-datasource$`).MatchString(m.ID),
		"its id is the one that the tools use":      m.ID == dist.PluginID,
		"its executable is the one that is built":   strings.HasPrefix(dist.Executable(), m.Executable+"_"),
		"panels, alerts and annotations may use it": m.Backend && m.Metrics && m.Alerting && m.Annotations,
		"it names the oldest Grafana that it suits": strings.HasPrefix(m.Dependencies.GrafanaDependency, ">="),
		"it has a version, a date and keywords":     m.Info.Version != "" && m.Info.Updated != "" && len(m.Info.Keywords) > 0,
		"it has both logos":                         m.Info.Logos.Small != "" && m.Info.Logos.Large != "",
	} {
		if !holds {
			t.Errorf("plugin.json breaks the rule that %s", rule)
		}
	}
}

func TestComposeIsPrivateAndFitsTheProvisioningFiles(t *testing.T) {
	var compose struct {
		Services map[string]struct {
			Build          struct{ Target string }
			Environment    map[string]string
			Ports, Volumes []string
		}
	}
	decodeFile(t, files(t, "docker-compose.yml")[0], &compose)
	dockerfile, err := os.ReadFile(files(t, "Dockerfile")[0])
	must(t, err)
	for name, service := range compose.Services {
		for _, port := range service.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				t.Errorf("%s is open to the network at %s", name, port)
			}
		}
		if stage := service.Build.Target; stage != "" && !strings.Contains(string(dockerfile), " AS "+stage+"\n") {
			t.Errorf("the Dockerfile has no stage %q", stage)
		}
	}
	grafana := compose.Services["grafana"]
	if role := grafana.Environment["GF_AUTH_ANONYMOUS_ORG_ROLE"]; role != "Viewer" {
		t.Errorf("anonymous visitors are %q, want Viewer", role)
	}
	if !slices.Contains(grafana.Volumes, "grafana:/var/lib/grafana") {
		t.Errorf("Grafana mounts %v, so users' dashboards would go with its container", grafana.Volumes)
	}
	if got, want := compose.Services["demo"].Environment["GRAFANA_PASSWORD"], grafana.Environment["GF_SECURITY_ADMIN_PASSWORD"]; got != want {
		t.Errorf("the demo logs in with %q, want %q", got, want)
	}
	if !strings.Contains(string(dockerfile), "GF_PLUGINS_ALLOW_LOADING_UNSIGNED_PLUGINS="+dist.PluginID) {
		t.Error("Grafana is not told to load the unsigned plugin")
	}

	var sources struct{ Datasources []host.DataSource }
	decodeFile(t, files(t, "provisioning/datasources/*.yaml")[0], &sources)
	source := sources.Datasources[0]
	service, _, _ := strings.Cut(fmt.Sprint(source.JSONData["hosts"].([]any)[0]), ":")
	if _, exists := compose.Services[service]; !exists || source.Type != dist.PluginID || source.UID != sourceUID {
		t.Errorf("the provisioned data source %+v is not this plugin on a service of docker-compose.yml", source)
	}

	const mounted = "/etc/grafana/provisioning"
	var dashboards struct {
		Providers []struct{ Options struct{ Path string } }
	}
	decodeFile(t, files(t, "provisioning/dashboards/*.yaml")[0], &dashboards)
	if !slices.Contains(grafana.Volumes, "./provisioning:"+mounted+":ro") || dashboards.Providers[0].Options.Path != mounted+"/dashboards" {
		t.Errorf("Grafana mounts %v, and looks for dashboards in %v", grafana.Volumes, dashboards.Providers)
	}
}
