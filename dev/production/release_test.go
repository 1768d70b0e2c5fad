//go:build slow

package production

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"zerorow/dev/internal/host"
	"zerorow/internal/checkout"
	"zerorow/internal/dist"
)

func TestTheReleaseWorksOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	root, err := checkout.Root()
	must(t, err)
	mage := exec.CommandContext(t.Context(), "go", "tool", "mage", "package", "-platforms="+runtime.GOOS+"/"+runtime.GOARCH)
	mage.Dir = root
	output, err := mage.CombinedOutput()
	written := regexp.MustCompile(`Writing (\S+\.zip)`).FindSubmatch(output)
	if err != nil || written == nil {
		t.Fatalf("%v\n%s", err, output)
	}
	name := string(written[1])
	zipFile := filepath.Join(root, name)
	defer os.Remove(zipFile)
	defer os.Remove(zipFile + ".sha256")

	content, err := os.ReadFile(zipFile)
	must(t, err)
	checksum, err := os.ReadFile(zipFile + ".sha256")
	must(t, err)
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name); string(checksum) != want {
		t.Errorf("checksum %q, want %q", checksum, want)
	}

	archive, err := zip.OpenReader(zipFile)
	must(t, err)
	defer archive.Close()
	for _, file := range archive.File {
		if !strings.HasPrefix(file.Name, dist.PluginID+"/") {
			t.Errorf("%s is outside the plugin's directory", file.Name)
		}
	}
	wantListedFiles(t, archive, name)

	plugins := t.TempDir()
	must(t, os.CopyFS(plugins, archive))
	plugin := launch(t, host.Options{Command: []string{filepath.Join(plugins, dist.PluginID, dist.Executable())}})
	caller := plugin.Admin(onSharedNode(t, nil))
	must(t, mainJob(t.Context(), caller))
	must(t, saveAndTest(t.Context(), caller))
}

// wantListedFiles checks that the release has what Grafana loads, and all that plugin.json refers to.
func wantListedFiles(t *testing.T, release fs.FS, zipName string) {
	t.Helper()
	content, err := fs.ReadFile(release, path.Join(dist.PluginID, "plugin.json"))
	must(t, err)
	var manifest struct {
		ID       string
		Includes []struct{ Path string }
		Info     struct {
			Version     string
			Logos       struct{ Small, Large string }
			Screenshots []struct{ Path string }
		}
	}
	must(t, json.Unmarshal(content, &manifest))
	if !regexp.MustCompile(`^\d+\.\d+\.\d+`).MatchString(manifest.Info.Version) || zipName != manifest.ID+"-"+manifest.Info.Version+".zip" {
		t.Errorf("%s holds version %q of %q", zipName, manifest.Info.Version, manifest.ID)
	}
	files := []string{"module.js", "README.md", "LICENSE", "go_plugin_build_manifest", manifest.Info.Logos.Small, manifest.Info.Logos.Large}
	for _, listed := range append(manifest.Includes, manifest.Info.Screenshots...) {
		files = append(files, listed.Path)
	}
	for _, file := range files {
		if info, err := fs.Stat(release, path.Join(dist.PluginID, file)); err != nil || info.IsDir() {
			t.Errorf("the release lacks %q", file)
		}
	}
}
