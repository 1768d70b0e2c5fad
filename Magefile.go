//go:build mage

// Tasks for Zero Row. Each does its own set-up, given Go, Node.js, Java 17 and Maven.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/build"
	"github.com/magefile/mage/target"

	"zerorow/internal/child"
	"zerorow/internal/dist"
	"zerorow/internal/localcassandra"
)

const (
	releasePlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64"

	// grace is how long a command has to clean up after Ctrl-C. Mage itself gives up after five seconds.
	grace = 4500 * time.Millisecond
)

// Build builds the plugin for this machine into dist/.
func Build(ctx context.Context) error {
	if err := npm(ctx, "run", "build"); err != nil {
		return err
	}
	fmt.Println("Building the back end, which takes a few minutes the first time")
	_, err := dist.Backend(ctx)
	return err
}

// Demo runs Cassandra, the plugin and a preview page with generated data, until Ctrl-C.
func Demo(ctx context.Context,
	port *int, // the page's port (default 3000)
) error {
	demo, err := prepareDemo(ctx)
	if err != nil {
		return err
	}
	if port == nil {
		return run(ctx, demo)
	}
	return run(ctx, demo, fmt.Sprint("-port=", *port))
}

// Test runs the Go tests and the browser tests, on a real Cassandra node.
func Test(ctx context.Context) error {
	if err := need("chromium", "your system's chromium package"); err != nil {
		return err
	}
	demo, err := prepareDemo(ctx)
	if err != nil {
		return err
	}
	address, stop, err := localcassandra.Use(ctx, localcassandra.Options{Heap: "2g", Progress: os.Stdout})
	if err != nil {
		return err
	}
	return errors.Join(testOn(ctx, address, demo), stop())
}

// TestSlow runs the suites that need servers of their own: faults, logins and TLS, limits, the release, Cassandra 4.1 and 4.0.
func TestSlow(ctx context.Context) error {
	if err := errors.Join(needNode(), localcassandra.Install(ctx, localcassandra.Version4, os.Stdout)); err != nil {
		return err
	}
	if err := run(ctx, "go", "test", "-count=1", "-timeout=30m", "-tags=slow", "./dev/production"); err != nil {
		return err
	}
	if err := testOnRelease(ctx, localcassandra.Version4, []string{"./pkg/..."}); err != nil {
		return err
	}
	return testOnRelease(ctx, localcassandra.Version40, ownTableTests...)
}

// ownTableTests are the arguments of go test for mapped tables and CQL.
var ownTableTests = [][]string{
	{"./pkg/internal/table/..."},
	{"-run=CQL|Table", "./pkg/internal/plugin"},
}

func testOnRelease(ctx context.Context, version string, tests ...[]string) (err error) {
	cluster, err := localcassandra.Start(ctx, localcassandra.Options{Version: version, Heap: "2g", Progress: os.Stdout})
	if err != nil {
		return err
	}
	for _, args := range tests {
		err = errors.Join(err, goTest(ctx, cluster.Address(), args...))
	}
	return errors.Join(err, cluster.Stop())
}

// Lint runs golangci-lint, ESLint and the TypeScript compiler.
func Lint(ctx context.Context) error {
	if err := need("golangci-lint", "version 2.12 or later, https://golangci-lint.run"); err != nil {
		return err
	}
	if err := npm(ctx, "run", "lint"); err != nil {
		return err
	}
	if err := npm(ctx, "run", "typecheck"); err != nil {
		return err
	}
	return run(ctx, "golangci-lint", "run")
}

// Bench measures speed and memory against their targets.
func Bench(ctx context.Context,
	area *string, // the areas to measure, separated by commas (default all)
) error {
	bench, err := buildTool(ctx, "bench")
	if err != nil {
		return err
	}
	if area == nil {
		return run(ctx, bench)
	}
	return run(ctx, bench, "-area="+*area)
}

// Package builds the zip that Grafana installs, and its checksum.
func Package(ctx context.Context,
	platforms *string, // such as linux/amd64, separated by commas (default Linux, macOS and Windows)
) error {
	if platforms == nil {
		platforms = new(releasePlatforms)
	}
	if err := os.RemoveAll("dist"); err != nil {
		return err
	}
	if err := npm(ctx, "run", "build"); err != nil {
		return err
	}
	err := build.SetBeforeBuildCallback(func(config build.Config) (build.Config, error) {
		config.PluginJSONPath = "."
		config.Env = map[string]string{"GOFLAGS": "-trimpath -buildvcs=false"}
		return config, nil
	})
	if err != nil {
		return err
	}
	for platform := range strings.SplitSeq(*platforms, ",") {
		fmt.Println("Building the back end for", platform)
		goos, goarch, _ := strings.Cut(platform, "/")
		if err := (build.Build{}).Custom(goos, goarch); err != nil {
			return err
		}
	}
	manifest, err := os.ReadFile(filepath.Join("dist", "plugin.json"))
	if err != nil {
		return err
	}
	var plugin struct{ Info struct{ Version string } }
	if err := json.Unmarshal(manifest, &plugin); err != nil {
		return err
	}
	name := dist.PluginID + "-" + plugin.Info.Version + ".zip"
	fmt.Println("Writing", name)
	return dist.Archive(os.DirFS("dist"), name)
}

// prepareDemo names a missing tool before anything slow, builds everything, and returns the demo's executable.
func prepareDemo(ctx context.Context) (string, error) {
	if err := needNode(); err != nil {
		return "", err
	}
	if os.Getenv(localcassandra.Variable) == "" {
		if err := localcassandra.Install(ctx, localcassandra.Version5, os.Stdout); err != nil {
			return "", err
		}
	}
	if err := Build(ctx); err != nil {
		return "", err
	}
	if err := npm(ctx, "run", "build:preview"); err != nil {
		return "", err
	}
	return buildTool(ctx, "demo")
}

// buildTool builds a command of dev/. Under go run, it would not receive our signals.
func buildTool(ctx context.Context, name string) (string, error) {
	return filepath.Join("dev", "bin", name), run(ctx, "go", "build", "-o", "dev/bin/", "./dev/"+name)
}

func testOn(ctx context.Context, address, demo string) error {
	if err := goTest(ctx, address, "./..."); err != nil {
		return err
	}
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	command := exec.Command(demo, "-temporary", "-port=0")
	command.Stdout, command.Stderr = input, os.Stderr
	process, err := child.Start(command)
	input.Close()
	if err != nil {
		return err
	}
	defer process.Stop(time.Minute)
	line, _ := bufio.NewReader(output).ReadString('\n')
	page, ready := strings.CutPrefix(strings.TrimSpace(line), "Ready: ")
	if !ready {
		return errors.New("the demo did not start")
	}
	if err := os.Setenv("ZEROROW_PREVIEW", page); err != nil {
		return err
	}
	return npm(ctx, "test")
}

// goTest points this and all later commands at one cluster, where each package would start its own.
func goTest(ctx context.Context, address string, args ...string) error {
	if err := os.Setenv(localcassandra.Variable, address); err != nil {
		return err
	}
	return run(ctx, "go", append([]string{"test", "-count=1", "-timeout=20m"}, args...)...)
}

// npm runs npm, after installing the packages if the lock file is newer than they are.
func npm(ctx context.Context, args ...string) error {
	if err := needNode(); err != nil {
		return err
	}
	stale, err := target.Path(filepath.Join("node_modules", ".package-lock.json"), "package-lock.json")
	if err != nil {
		return err
	}
	if stale {
		if err := run(ctx, "npm", "ci", "--no-audit", "--no-fund"); err != nil {
			return err
		}
	}
	return run(ctx, "npm", args...)
}

func needNode() error {
	return need("npm", "it comes with Node.js 20.19 or later, https://nodejs.org")
}

func need(program, where string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%s is not on PATH: install it (%s)", program, where)
	}
	return nil
}

// run shows a command and its output, and ends it when mage is interrupted.
func run(ctx context.Context, name string, args ...string) error {
	fmt.Println("$", name, strings.Join(args, " "))
	command := exec.Command(name, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	process, err := child.Start(command)
	if err != nil {
		return err
	}
	select {
	case <-process.Done():
	case <-ctx.Done():
		process.Stop(grace)
	}
	if !command.ProcessState.Success() {
		return fmt.Errorf("%s %s: %s", name, strings.Join(args, " "), command.ProcessState)
	}
	return nil
}
