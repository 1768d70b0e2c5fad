package plugin

import (
	"context"
	"io"
	"slices"

	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest"
)

// The memory of bodies is bounded for the whole process, which all data sources share.
var (
	bytesReceived = semaphore.NewWeighted(96 << 20) // as they were sent

	// A body may take 200 times its size once parsed, so few bytes are worked on at once.
	// Each size has its own queue, so that an import does not hold up agents, nor they devices.
	deviceBytes = semaphore.NewWeighted(1 << 20)
	agentBytes  = semaphore.NewWeighted(2 << 20)
	imports     = semaphore.NewWeighted(1)
)

// queueFor returns where a body of this unpacked size waits, and how much room it takes there.
func queueFor(size int64) (*semaphore.Weighted, int64) {
	switch {
	case size <= 64<<10:
		return deviceBytes, size
	case size <= 1<<20:
		return agentBytes, size
	}
	return imports, 1
}

var errBusy = fault.Busy.Errorf("too many writes are running: send this one again in a moment")

// body returns the request's body, unpacked, once there is memory to work on it.
func (c *call) body() ([]byte, error) {
	if c.request.Body == nil { // as the SDK's adapter leaves an empty one
		return nil, nil
	}
	// One byte past the limit is enough for the refusal.
	sent := make([]byte, min(c.request.ContentLength, ingest.MaxBody+1))
	if _, err := io.ReadFull(c.request.Body, sent); err != nil {
		return nil, err
	}
	encoding := c.request.Header.Get("Content-Encoding")
	size, err := ingest.UnpackedSize(sent, encoding)
	if err != nil {
		return nil, err
	}
	if !bytesReceived.TryAcquire(int64(len(sent))) {
		return nil, errBusy
	}
	c.hold(bytesReceived, int64(len(sent)))

	ctx, cancel := context.WithTimeout(c.ctx, c.patience)
	defer cancel()
	queue, room := queueFor(size)
	if queue.Acquire(ctx, room) != nil {
		return nil, errBusy
	}
	c.hold(queue, room)
	return ingest.Unpack(sent, encoding)
}

// hold keeps what was acquired until the call ends.
func (c *call) hold(from *semaphore.Weighted, amount int64) {
	c.releases = append(c.releases, func() { from.Release(amount) })
}

func (c *call) release() {
	for _, release := range slices.Backward(c.releases) {
		release()
	}
}
