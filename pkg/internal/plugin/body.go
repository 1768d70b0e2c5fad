package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest"
	"zerorow/pkg/internal/loose"
)

const (
	// importSize is the unpacked size above which a body counts as an import.
	importSize = 1 << 20
	// importShare keeps imports, and the bodies that wait, from the memory that agents and queries need.
	importShare budget.Share = 7.0 / 8
	// leastImport is over half of that share, so imports run one at a time: what a body's
	// datapoints take shows only as it is read, and several would run out of memory midway.
	leastImport = 230 << 20
	// smallBody is too little to count while it waits.
	smallBody = 128 << 10

	maxJSONBody = 16 << 20 // bytes of definitions, which take more memory for their size than readings do
	maxListed   = 100_000
	maxFields   = 100     // of one item
	itemMemory  = 1 << 10 // what an item of a list takes, however short it is
)

// body returns the request's body, unpacked, once there is memory to work on it.
func (c *call) body() ([]byte, error) { return c.bodyUpTo(ingest.MaxUnpacked) }

// jsonBody is body for JSON that holds definitions. What it returns is well formed.
func (c *call) jsonBody() ([]byte, error) {
	body, err := c.bodyUpTo(maxJSONBody)
	if err != nil {
		return nil, err
	}
	// encoding/json would put U+FFFD in a name for each byte that is not UTF-8.
	text, err := ingest.Text(body, c.request.Header.Get("Content-Type"), "")
	switch {
	case fault.KindOf(err) == fault.Invalid:
		return nil, fault.Invalid.Errorf("the body has bytes that are not text: save it as UTF-8, or name its charset in Content-Type")
	case err != nil:
		return nil, err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); ok {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		return nil, fault.Invalid.Errorf("line %d: this is not JSON: %w", line, syntax)
	}
	return bytes.TrimSpace(text), nil
}

// decodeBody reads a JSON object, and refuses a field that into lacks.
func (c *call) decodeBody(into any) error {
	body, err := c.jsonBody()
	if err != nil {
		return err
	}
	return loose.DecodeStrictly(body, into)
}

func (c *call) bodyUpTo(limit int) ([]byte, error) {
	if c.request.Body == nil { // as the SDK's adapter leaves an empty one
		return nil, nil
	}
	length := c.request.ContentLength
	switch {
	case length > ingest.MaxBody:
		return nil, fault.TooLarge.Errorf("the body is over %d MiB; send it in parts, or with gzip and Content-Encoding: gzip", ingest.MaxBody>>20)
	case length > smallBody && !importShare.TryReserve(c.ctx, int(length)): // it is in memory already, so it cannot wait for room
		return nil, budget.ErrBusy
	}
	sent := make([]byte, length)
	if _, err := io.ReadFull(c.request.Body, sent); err != nil {
		return nil, err
	}
	packed, err := ingest.Measure(sent, c.request.Header.Get("Content-Encoding"), limit)
	if err != nil {
		return nil, err
	}
	if err := c.waitForMemory(packed.Size); err != nil {
		return nil, err
	}
	return packed.Unpack()
}

func (c *call) waitForMemory(unpacked int) error {
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout)
	defer cancel()
	if unpacked > importSize {
		return importShare.Reserve(ctx, max(ingest.Memory(unpacked), leastImport))
	}
	return budget.Reserve(ctx, ingest.Memory(unpacked))
}

// put serves a PUT, which takes one object or a list and answers in kind.
func put[In, Out any](c *call, save func([]In) ([]Out, error)) (any, error) {
	body, err := c.jsonBody()
	if err != nil {
		return nil, err
	}
	items := make([]In, 1)
	isList := bytes.HasPrefix(body, []byte("["))
	if err := c.admitItems(gjson.ParseBytes(body)); err != nil {
		return nil, err
	}
	if isList {
		err = loose.Decode(body, &items)
	} else {
		err = loose.Decode(body, &items[0])
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("the body is a JSON object or a list of them: %w", err)
	}
	saved, err := save(items)
	if err != nil || isList {
		return list(saved), err
	}
	return saved[0], nil
}

// admitItems counts the items of a PUT and their fields before they are decoded, and reserves their memory.
func (c *call) admitItems(body gjson.Result) error {
	count, fields := 0, 0
	take := func(_, item gjson.Result) bool {
		count, fields = count+1, 0
		item.ForEach(func(_, _ gjson.Result) bool {
			fields++
			return fields <= maxFields
		})
		return count <= maxListed && fields <= maxFields
	}
	if body.IsArray() {
		body.ForEach(take)
	} else {
		take(gjson.Result{}, body)
	}
	switch {
	case count > maxListed:
		return fault.TooLarge.Errorf("the list has over %d items; send it in parts", maxListed)
	case fields > maxFields:
		return fault.TooLarge.Errorf("item %d has over %d fields", count, maxFields)
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout)
	defer cancel()
	return budget.Reserve(ctx, count*itemMemory)
}
