package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"
	"go.yaml.in/yaml/v3"

	"zerorow/dev/internal/host"
	"zerorow/internal/checkout"
	"zerorow/internal/framecheck"
	"zerorow/internal/localcassandra"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

// sourceUID is the provisioned data source's.
const sourceUID = "zerorow"

// object is a JSON or YAML object.
type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files returns the paths of the checkout's files that match a pattern, of which there must be some.
func files(t *testing.T, pattern string) []string {
	t.Helper()
	root, err := checkout.Root()
	must(t, err)
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	must(t, err)
	if len(paths) == 0 {
		t.Fatalf("the checkout has no %s", pattern)
	}
	return paths
}

func decodeFile(t *testing.T, path string, into any) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	unmarshal := yaml.Unmarshal
	if filepath.Ext(path) == ".json" {
		unmarshal = json.Unmarshal
	}
	if err := unmarshal(content, into); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

// visitor uses Grafana's routes over HTTP.
type visitor struct {
	url   string
	user  string // as host.UserHeader takes it
	alert bool
}

func (v visitor) as(user string) visitor { return visitor{url: v.url, user: user} }

func (v visitor) asAlertRule() visitor { return visitor{url: v.url, user: "none", alert: true} }

func (v visitor) request(t *testing.T, method, url, contentType string, body []byte) (status int, answer []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", contentType)
	request.Header.Set(host.UserHeader, v.user)
	if v.alert {
		request.Header.Set("FromAlert", "true")
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, answer
}

// send calls a resource, with CSV as its body, and expects a status.
func (v visitor) send(t *testing.T, want int, method, target string, csv []byte) []byte {
	t.Helper()
	status, answer := v.request(t, method, host.Resources(v.url, sourceUID)+"/"+target, "text/csv", csv)
	if status != want {
		t.Fatalf("%s %s as %q: got %d %s, want %d", method, target, v.user, status, answer, want)
	}
	return answer
}

// query runs a query that must succeed, and checks its frames. The range is in epoch milliseconds, or such as now-6h.
func (v visitor) query(t *testing.T, from, to string, model object) data.Frames {
	t.Helper()
	model["refId"], model["datasource"] = "A", object{"uid": sourceUID}
	body, err := json.Marshal(object{"from": from, "to": to, "queries": []object{model}})
	must(t, err)
	status, answer := v.request(t, http.MethodPost, v.url+"/api/ds/query", "application/json", body)
	if status != http.StatusOK {
		t.Fatalf("%s: got %d %s", body, status, answer)
	}
	var response backend.QueryDataResponse
	must(t, json.Unmarshal(answer, &response))
	frames := response.Responses["A"].Frames
	if v.alert {
		framecheck.CheckAlert(t, frames)
	} else {
		framecheck.Check(t, frames)
	}
	return frames
}
