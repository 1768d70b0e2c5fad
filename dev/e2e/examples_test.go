package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"zerorow/dev/internal/host"
)

// example matches the fenced blocks that are meant to be run: a query object, or shell commands.
var example = regexp.MustCompile("(?ms)^ *```(json query|sh run)\n(.*?)^ *```")

// demoURL is where the docs' readers have the demo.
const demoURL = "http://127.0.0.1:3000"

// testExamples runs each page's examples from top to bottom, in a directory of its own.
func testExamples(t *testing.T, admin visitor) {
	ran := 0
	for _, path := range append(files(t, "README.md"), files(t, "docs/*.md")...) {
		page, err := os.ReadFile(path)
		must(t, err)
		dir := t.TempDir()
		for _, at := range example.FindAllSubmatchIndex(page, -1) {
			ran++
			kind, text := string(page[at[2]:at[3]]), page[at[4]:at[5]]
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), 1+bytes.Count(page[:at[0]], []byte("\n"))), func(t *testing.T) {
				if kind == "sh run" {
					runCommands(t, admin.url, dir, string(text))
					return
				}
				var model object
				must(t, json.Unmarshal(text, &model))
				wantData(t, model, admin.query(t, "now-7d", "now", model))
			})
		}
	}
	if ran == 0 {
		t.Error("the docs have no examples to run")
	}
}

// runCommands goes through a proxy that sees every status, since curl succeeds whatever the answer.
func runCommands(t *testing.T, demo, dir, script string) {
	target, err := url.Parse(demo)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.StatusCode >= http.StatusBadRequest {
			t.Errorf("%s %s: %s", response.Request.Method, response.Request.URL.RequestURI(), response.Status)
		}
		return nil
	}
	watched := httptest.NewServer(proxy)
	defer watched.Close()

	script = strings.NewReplacer(demoURL, watched.URL, "http://localhost:3000", watched.URL).Replace(script)
	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	shell.Dir, shell.Env = dir, append(os.Environ(), "ZEROROW="+host.Resources(watched.URL, sourceUID))
	output, err := shell.CombinedOutput()
	if err != nil || t.Failed() {
		t.Errorf("%s\ngave %v:\n%s", script, err, output)
	}
}

var link = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, path := range append(files(t, "README.md"), files(t, "docs/*.md")...) {
		page, err := os.ReadFile(path)
		must(t, err)
		for _, match := range link.FindAllSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), string(match[1]))); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
