package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/internal/child"
	"zerorow/internal/localcassandra"
)

// TestDemo shares one demo, whose data takes a while to load. The examples come last, since some change it.
func TestDemo(t *testing.T) {
	admin := startDemo(t)
	t.Run("dashboards", func(t *testing.T) { testDashboards(t, admin.as("Viewer")) })
	t.Run("energy", func(t *testing.T) { testEnergy(t, admin.as("Viewer")) })
	t.Run("alert rules", func(t *testing.T) { testAlertRules(t, admin.asAlertRule()) })
	t.Run("devices", func(t *testing.T) { testDevices(t, admin) })
	t.Run("examples", func(t *testing.T) { testExamples(t, admin) })
}

func startDemo(t *testing.T) visitor {
	t.Helper()
	dir := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", dir, "zerorow/dev/demo").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := exec.Command(filepath.Join(dir, "demo"), "-temporary", "-port=0")
	command.Env = append(os.Environ(), localcassandra.Variable+"="+localcassandra.Address(t))
	command.Stderr = t.Output()
	output, err := command.StdoutPipe()
	must(t, err)
	demo, err := child.Start(command)
	must(t, err)
	t.Cleanup(func() {
		demo.Stop(time.Minute)
		if !command.ProcessState.Success() {
			t.Errorf("the demo ended with %s", command.ProcessState)
		}
	})
	line, _ := bufio.NewReader(output).ReadString('\n')
	url, ready := strings.CutPrefix(strings.TrimSpace(line), "Ready: ")
	if !ready {
		t.Fatalf("the demo did not start, and printed %q", line)
	}
	return visitor{url: url, user: "Admin"}
}

// wantData expects a value other than a time, and no warning.
func wantData(t *testing.T, model object, frames data.Frames) {
	t.Helper()
	found := false
	for _, frame := range frames {
		for _, field := range frame.Fields {
			for row := 0; row < field.Len() && !found && !field.Type().Time(); row++ {
				_, found = field.ConcreteAt(row)
			}
		}
		for _, notice := range frame.Meta.Notices {
			if notice.Severity != data.NoticeSeverityInfo {
				t.Errorf("%v warns: %s", model, notice.Text)
			}
		}
	}
	if !found {
		t.Errorf("%v gives no data", model)
	}
}
