package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"time"

	"zerorow/dev/internal/host"
	"zerorow/internal/child"
)

// has reports whether a program is installed, and says in the table if it is not.
func (b *bench) has(program, debianPackage string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		b.record(result{work: "Skipped", measured: fmt.Sprintf("%s is not on PATH: install Debian's %s", program, debianPackage)})
	}
	return err == nil
}

// directory returns an empty directory, and removes it when the area ends.
func (b *bench) directory() string {
	dir, err := os.MkdirTemp("", "zerorow-bench-")
	b.must(err)
	b.cleanups = append(b.cleanups, func() { _ = os.RemoveAll(dir) })
	return dir
}

// freeAddresses returns different ports of 127.0.0.1 that nothing listens on.
func (b *bench) freeAddresses(count int) (addresses []string) {
	for range count {
		listener, err := host.Listen(0)
		b.must(err)
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// server is another database's HTTP interface.
type server struct {
	ctx context.Context
	url string
}

// plainClient asks for no compression, which on loopback would only cost the server time.
var plainClient = &http.Client{Transport: &http.Transport{DisableCompression: true}}

// serve runs a command until the area ends, and returns once it answers at readyPath.
func (b *bench) serve(command *exec.Cmd, address, readyPath string) server {
	var output bytes.Buffer
	command.Env, command.Stdout, command.Stderr = []string{}, &output, &output // its own variables would override the settings
	process, err := child.Start(command)
	b.must(err)
	b.cleanups = append(b.cleanups, process.Kill)
	s := server{b.ctx, "http://" + address}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if _, err = s.call(http.MethodGet, readyPath, nil); err == nil {
			return s
		}
		if time.Now().After(deadline) || b.ctx.Err() != nil {
			process.Kill()
			b.must(fmt.Errorf("%s did not start: %w\n%s", command.Path, err, &output))
		}
	}
}

func (s server) post(target string, body []byte) ([]byte, error) {
	return s.call(http.MethodPost, target, body)
}

func (s server) ask(path string, form url.Values, into any) error {
	reply, err := s.post(path+"?"+form.Encode(), nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply, into)
}

func (s server) call(method, target string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(s.ctx, method, s.url+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := plainClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s: %.500s", target, response.Status, reply)
	}
	return reply, err
}
