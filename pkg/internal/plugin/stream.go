package plugin

import (
	"bytes"
	"maps"
	"net/http"
)

// stream sends a long answer in parts, each of which is a message to Grafana.
// Until the first has gone, a failure can still set the status.
type stream struct {
	writer  http.ResponseWriter
	header  http.Header
	pending bytes.Buffer
	begun   bool
}

func newStream(w http.ResponseWriter, header http.Header) *stream {
	return &stream{writer: w, header: header}
}

// Write never fails. A caller who has left cancels the request's context instead.
func (s *stream) Write(p []byte) (int, error) {
	const partSize = 256 << 10
	if s.pending.Len() >= partSize {
		s.send()
	}
	return s.pending.Write(p)
}

// send sends what is pending. The last part takes a call of it.
func (s *stream) send() {
	if !s.begun {
		maps.Copy(s.writer.Header(), s.header)
		s.begun = true
	}
	_, _ = s.pending.WriteTo(s.writer)
	_ = http.NewResponseController(s.writer).Flush()
}
