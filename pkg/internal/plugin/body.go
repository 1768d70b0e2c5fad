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
	bytesInWork   = semaphore.NewWeighted(72 << 20) // unpacked; parsing takes a few times as much
	// A body's size is known only once it is unpacked, so one at a time may wait in that state.
	unpacking = semaphore.NewWeighted(1)
)

// Bodies this small skip the queue, so that devices are not held up by an import.
const smallBody = 64 << 10

var errBusy = fault.Busy.Errorf("too many large writes are running: send this one again in a moment")

// body returns the request's body, unpacked, once there is memory to work on it.
func (c *call) body() ([]byte, error) {
	if c.request.Body == nil { // as the SDK's adapter leaves an empty one
		return nil, nil
	}
	sent, err := io.ReadAll(c.request.Body)
	if err != nil {
		return nil, err
	}
	size := int64(len(sent))
	if !bytesReceived.TryAcquire(size) {
		return nil, errBusy
	}
	c.releases = append(c.releases, func() { bytesReceived.Release(size) })

	ctx, cancel := context.WithTimeout(c.ctx, c.patience)
	defer cancel()
	encoding := c.request.Header.Get("Content-Encoding")
	if encoding != "" || size > smallBody {
		if unpacking.Acquire(ctx, 1) != nil {
			return nil, errBusy
		}
		defer unpacking.Release(1)
	}
	body, err := ingest.Unpack(sent, encoding)
	if err != nil || len(body) <= smallBody {
		return body, err
	}
	if bytesInWork.Acquire(ctx, int64(len(body))) != nil {
		return nil, errBusy
	}
	weight := int64(len(body))
	c.releases = append(c.releases, func() { bytesInWork.Release(weight) })
	return body, nil
}

func (c *call) release() {
	for _, release := range slices.Backward(c.releases) {
		release()
	}
}
