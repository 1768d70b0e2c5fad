// Package dist builds the plugin into dist/, the directory that Grafana loads, and packs releases.
package dist

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"zerorow/internal/checkout"
)

// PluginID is the id in plugin.json.
const PluginID = "zerorow-cassandra-datasource"

// Executable returns the name under which Grafana looks for the back end on this platform.
func Executable() string {
	name := "gpx_zerorow_" + runtime.GOOS + "_" + runtime.GOARCH
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// Backend brings the back end for this platform up to date, and returns its path.
// Unlike a release, it uses the same flags as go test, and so shares its compiled packages.
func Backend(ctx context.Context) (string, error) {
	root, err := checkout.Root()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "dist", Executable())
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, "./pkg")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the back end: %w\n%s", err, out)
	}
	return binary, nil
}
