//go:build slow

package production

import (
	"bytes"
	byteorder "encoding/binary"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"zerorow/internal/localcassandra"
)

// forward is a port forward to the node that tests share, which a test can hold up or cut.
// It passes one request at a time, so a test knows which of them Cassandra has seen.
type forward struct {
	address, node string
	// onResult, if set, runs when Cassandra has carried out a statement, before its answer or any other request passes.
	onResult func(changed bool)

	held   sync.Mutex   // requests wait while it is locked
	down   atomic.Bool  // any request ends its connection
	passed atomic.Int64 // requests

	mu    sync.Mutex
	conns []net.Conn
}

func startForward(t *testing.T, onResult func(changed bool)) *forward {
	t.Helper()
	listener := listen(t)
	node, _, _ := strings.Cut(localcassandra.Address(t), ",")
	f := &forward{address: listener.Addr().String(), node: node, onResult: onResult}
	t.Cleanup(f.cut)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go f.relay(client)
		}
	}()
	return f
}

// cut ends the connections that are open now.
func (f *forward) cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, conn := range f.conns {
		conn.Close()
	}
	f.conns = nil
}

func (f *forward) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", f.node)
	if err != nil {
		return
	}
	defer server.Close()
	f.mu.Lock()
	f.conns = append(f.conns, client)
	f.mu.Unlock()
	for {
		request, err := readFrame(client)
		if err != nil || f.down.Load() || f.pass(request, server, client) != nil {
			return
		}
	}
}

// pass sends a request, and relays its answer with any events that come before that.
func (f *forward) pass(request frame, server, client net.Conn) error {
	f.held.Lock()
	defer f.held.Unlock()
	if f.down.Load() {
		return net.ErrClosed
	}
	f.passed.Add(1)
	if _, err := server.Write(request); err != nil {
		return err
	}
	for {
		answer, err := readFrame(server)
		if err != nil {
			return err
		}
		if f.onResult != nil && answer.opcode() == resultOpcode {
			f.onResult(answer.isVoid())
		}
		if _, err := client.Write(answer); err != nil || answer.opcode() != eventOpcode {
			return err
		}
	}
}

// frame is a message of Cassandra's native protocol, version 4.
type frame []byte

const (
	headerSize                = 9
	resultOpcode, eventOpcode = 0x08, 0x0c
)

func readFrame(conn net.Conn) (frame, error) {
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(conn, header); err != nil {
		return nil, err
	}
	body := make([]byte, byteorder.BigEndian.Uint32(header[5:]))
	_, err := io.ReadFull(conn, body)
	return slices.Concat(header, body), err
}

func (f frame) opcode() byte { return f[4] }

// isVoid reports whether a result is of the kind that writes and deletes get.
func (f frame) isVoid() bool { return bytes.Equal(f[headerSize:], []byte{0, 0, 0, 1}) }
