package localcassandra

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The releases that the project is tested on.
const (
	Version5  = "5.0.9"
	Version4  = "4.1.10"
	Version40 = "4.0.18" // for users' own tables only
)

// CacheDir returns the directory, outside the checkout, for downloads and the demo's data.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "zerorow"), err
}

// Install checks for Java and downloads a release, as Start would later.
func Install(ctx context.Context, version string, progress io.Writer) error {
	_, err := install(ctx, version, progress)
	return err
}

// installation is a release's jars and a Java that can run them.
type installation struct {
	java string
	jars string
}

func install(ctx context.Context, version string, progress io.Writer) (installation, error) {
	java, err := findJava(ctx, version)
	if err != nil {
		return installation{}, err
	}
	jars, err := fetchJars(ctx, version, progress)
	return installation{java: java, jars: jars}, err
}

var javaVersion = regexp.MustCompile(`version "(\d+)`)

// findJava returns the first Java that the release supports. Newer ones fail late and obscurely.
func findJava(ctx context.Context, version string) (string, error) {
	supported := []string{"17", "11"}
	if strings.HasPrefix(version, "4.") {
		supported = []string{"11"}
	}
	variable := "JAVA" + supported[0] + "_HOME"
	var candidates []string
	for _, name := range []string{variable, "JAVA_HOME"} {
		if home := os.Getenv(name); home != "" {
			candidates = append(candidates, filepath.Join(home, "bin", "java"))
		}
	}
	for _, java := range append(candidates, "java") {
		out, err := exec.CommandContext(ctx, java, "-version").CombinedOutput()
		if match := javaVersion.FindSubmatch(out); err == nil && match != nil && slices.Contains(supported, string(match[1])) {
			return java, nil
		}
	}
	return "", fmt.Errorf("running Cassandra %s needs Java %s: install it (https://adoptium.net, or your system's OpenJDK package), "+
		"and put it on PATH or name its directory in %s", version, supported[0], variable)
}

const pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>zerorow</groupId><artifactId>local-cassandra</artifactId><version>0</version>
  <dependencies>
    <dependency><groupId>org.apache.cassandra</groupId><artifactId>cassandra-all</artifactId><version>%s</version></dependency>
  </dependencies>
</project>
`

// fetchJars returns the directory of the release's jars, which Maven fills on first use.
func fetchJars(ctx context.Context, version string, progress io.Writer) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	jars := filepath.Join(cache, "cassandra-"+version)
	if _, err := os.Stat(jars); err == nil {
		return jars, nil
	}
	if _, err := exec.LookPath("mvn"); err != nil {
		return "", errors.New("downloading Cassandra needs Maven: install it (https://maven.apache.org/install.html, " +
			"or your system's maven package), and put mvn on PATH")
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(cache, "download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), fmt.Appendf(nil, pom, version), 0o644); err != nil {
		return "", err
	}

	fmt.Fprintf(progress, "Downloading Cassandra %s with Maven, once, into %s\n", version, jars)
	maven := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet",
		"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars")
	maven.Dir = work
	if out, err := maven.CombinedOutput(); err != nil {
		return "", fmt.Errorf("downloading Cassandra %s with Maven: %w\n%s", version, err, out)
	}
	// The rename keeps an interrupted download out of the cache. It fails if another process finished first.
	if err := os.Rename(filepath.Join(work, "jars"), jars); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return jars, nil
}

// command returns a Java command line for a main class of the release.
func (in installation) command(flags []string, class string) ([]string, error) {
	agents, err := filepath.Glob(filepath.Join(in.jars, "jamm-*.jar"))
	if err != nil || len(agents) != 1 {
		return nil, fmt.Errorf("%s is damaged: remove it, and it will be downloaded again", in.jars)
	}
	line := []string{in.java, "-javaagent:" + agents[0], "-cp", filepath.Join(in.jars, "*")}
	for _, name := range openedPackages {
		line = append(line, "--add-opens="+name+"=ALL-UNNAMED")
	}
	return append(append(line, flags...), class), nil
}

// openedPackages are the JDK's internals that Cassandra reaches into.
var openedPackages = strings.Fields(`
	java.base/java.io java.base/java.lang java.base/java.lang.module java.base/java.lang.ref java.base/java.lang.reflect
	java.base/java.math java.base/java.net java.base/java.nio java.base/java.util java.base/java.util.concurrent
	java.base/java.util.concurrent.atomic java.base/jdk.internal.loader java.base/jdk.internal.math java.base/jdk.internal.misc
	java.base/jdk.internal.module java.base/jdk.internal.ref java.base/jdk.internal.reflect java.base/sun.nio.ch
	java.management.rmi/com.sun.jmx.remote.internal.rmi java.rmi/sun.rmi.registry java.rmi/sun.rmi.server java.sql/java.sql
	jdk.management/com.sun.management.internal`)
