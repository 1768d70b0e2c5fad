package localcassandra

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"zerorow/internal/child"
)

const startTimeout = 4 * time.Minute

// Node is one Cassandra process, which can be killed and started again with its data.
type Node struct {
	Address string // host:port for CQL

	dir     string
	release installation
	jmxPort int
	durable bool
	command []string
	process *child.Process
}

const logback = `<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%d{HH:mm:ss.SSS} %-5level %msg%n</pattern></encoder>
  </appender>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>
`

// configure writes the node's files and settles its command line.
func (n *Node) configure(settings map[string]any, options Options) error {
	encoded, err := yaml.Marshal(settings)
	if err != nil {
		return err
	}
	settingsFile, logbackFile := filepath.Join(n.dir, "cassandra.yaml"), filepath.Join(n.dir, "logback.xml")
	err = errors.Join(
		os.MkdirAll(filepath.Join(n.dir, "triggers"), 0o755),
		os.WriteFile(settingsFile, encoded, 0o644),
		os.WriteFile(logbackFile, []byte(logback), 0o644))
	if err != nil {
		return err
	}
	settingsURL := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(settingsFile), "/")}
	flags := []string{
		"-Xms" + options.Heap, "-Xmx" + options.Heap, "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError",
		"-Djava.net.preferIPv4Stack=true",
		"-Dlogback.configurationFile=" + logbackFile,
		"-Dcassandra-foreground=yes",
		"-Dcassandra.config=" + settingsURL.String(),
		"-Dcassandra.storagedir=" + n.dir,
		"-Dcassandra.triggers_dir=" + filepath.Join(n.dir, "triggers"),
		"-Dcassandra.jmx.local.port=" + strconv.Itoa(n.jmxPort),
		"-Dcassandra.skip_wait_for_gossip_to_settle=0",
		"-Dcassandra.ring_delay_ms=1000",
		// Else a node gives up unless the seed answers within twice that delay.
		"-Dcassandra.allow_unsafe_join=true",
		"-Dcassandra.shutdown_announce_in_ms=0",
		"-Dcassandra.superuser_setup_delay_ms=0",
	}
	if !options.Durable {
		flags = append(flags, "-Dcassandra.unsafesystem=true", "-Dcassandra.test.flush_local_schema_changes=false")
	}
	if !options.FullJIT {
		flags = append(flags, "-XX:TieredStopAtLevel=1")
	}
	n.command, err = n.release.command(flags, "org.apache.cassandra.service.CassandraDaemon")
	return err
}

// Start runs the node, and returns once it accepts connections.
func (n *Node) Start(ctx context.Context) error {
	if n.listening(ctx) {
		return fmt.Errorf("cannot start Cassandra: %s is in use", n.Address)
	}
	log, err := os.Create(n.logFile())
	if err != nil {
		return err
	}
	defer log.Close()
	java := exec.Command(n.command[0], n.command[1:]...)
	java.Dir, java.Stdout, java.Stderr = n.dir, log, log
	if n.process, err = child.Start(java); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !n.listening(ctx) {
		select {
		case <-n.process.Done():
			return fmt.Errorf("the Cassandra node %s ended while starting:\n%s", n.Address, n.logTail())
		case <-ctx.Done():
			return fmt.Errorf("waiting for the Cassandra node %s: %w", n.Address, ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func (n *Node) listening(ctx context.Context) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", n.Address)
	return err == nil && conn.Close() == nil
}

// Process returns the running node's process, to kill or to signal.
func (n *Node) Process() *child.Process { return n.process }

// DataDir returns the directory in which the node keeps a directory for each keyspace.
func (n *Node) DataDir() string { return filepath.Join(n.dir, "data") }

// Nodetool runs a nodetool command, such as "flush", against the node.
func (n *Node) Nodetool(ctx context.Context, args ...string) (string, error) {
	flags := []string{"-XX:TieredStopAtLevel=1", "-Dlogback.configurationFile=" + filepath.Join(n.dir, "logback.xml")}
	line, err := n.release.command(flags, "org.apache.cassandra.tools.NodeTool")
	if err != nil {
		return "", err
	}
	line = append(append(line, "--port", strconv.Itoa(n.jmxPort)), args...)
	out, err := exec.CommandContext(ctx, line[0], line[1:]...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("nodetool %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), nil
}

// stop gives a node whose data is kept the time to write it out.
func (n *Node) stop() {
	switch {
	case n.process == nil:
	case n.durable:
		n.process.Stop(time.Minute)
	default:
		n.process.Kill()
	}
}

func (n *Node) logFile() string { return filepath.Join(n.dir, "cassandra.log") }

func (n *Node) logTail() string {
	log, err := os.ReadFile(n.logFile())
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-4000):])
}
