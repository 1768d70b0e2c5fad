// Package host stands in for the Grafana server: it runs the built back end through go-plugin, calls it as
// Grafana does, and serves Grafana's routes on loopback. It is a test bench, with no logins and no storage.
package host

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/grafana/grafana-plugin-sdk-go/backend/grpcplugin"
	"github.com/grafana/grafana-plugin-sdk-go/genproto/pluginv2"
	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"zerorow/internal/child"
	"zerorow/internal/dist"
)

// Plugin is a running back end.
type Plugin struct {
	client      *goplugin.Client
	command     *exec.Cmd
	data        pluginv2.DataClient
	resources   pluginv2.ResourceClient
	diagnostics pluginv2.DiagnosticsClient
}

// Options say how to run a back end.
type Options struct {
	Command  []string    // default: the checkout's back end, rebuilt if it is stale
	Log      io.Writer   // default: standard error
	LogLevel hclog.Level // default: warnings and worse
}

// Launch starts a back end.
func Launch(ctx context.Context, options Options) (*Plugin, error) {
	if options.Command == nil {
		binary, err := dist.Backend(ctx)
		if err != nil {
			return nil, err
		}
		options.Command = []string{binary}
	}
	if options.LogLevel == hclog.NoLevel {
		options.LogLevel = hclog.Warn
	}
	command := exec.Command(options.Command[0], options.Command[1:]...)
	child.Tie(command)
	client := goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: goplugin.HandshakeConfig{
			ProtocolVersion:  grpcplugin.ProtocolVersion,
			MagicCookieKey:   grpcplugin.MagicCookieKey,
			MagicCookieValue: grpcplugin.MagicCookieValue,
		},
		Plugins:          goplugin.PluginSet{},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Cmd:              command,
		SkipHostEnv:      true, // as Grafana does
		Logger:           hclog.New(&hclog.LoggerOptions{Name: "plugin", Output: options.Log, Level: options.LogLevel}),
	})
	protocol, err := client.Client()
	if err != nil {
		client.Kill()
		return nil, fmt.Errorf("starting the back end: %w", err)
	}
	conn := protocol.(*goplugin.GRPCClient).Conn
	return &Plugin{
		client:      client,
		command:     command,
		data:        pluginv2.NewDataClient(conn),
		resources:   pluginv2.NewResourceClient(conn),
		diagnostics: pluginv2.NewDiagnosticsClient(conn),
	}, nil
}

// Close ends the process, as Grafana does when it shuts down.
func (p *Plugin) Close() { p.client.Kill() }

// Process returns the operating system's process, to kill or to inspect.
func (p *Plugin) Process() *os.Process { return p.command.Process }

// Metrics returns the process's metrics in Prometheus's text format.
func (p *Plugin) Metrics(ctx context.Context) (string, error) {
	response, err := p.diagnostics.CollectMetrics(ctx, &pluginv2.CollectMetricsRequest{})
	return string(response.GetMetrics().GetPrometheus()), err
}

// PeakMemory returns the most bytes that the process has had resident. It works on Linux only.
func (p *Plugin) PeakMemory() (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process().Pid))
	if err != nil {
		return 0, fmt.Errorf("measuring memory needs Linux: %w", err)
	}
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kibibytes int64
	_, err = fmt.Sscan(string(line), &kibibytes)
	return kibibytes << 10, err
}
