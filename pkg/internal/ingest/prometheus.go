package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"mime"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// The fields of remote write 1.0 that are read. The rest, such as metadata, are passed over.
const (
	requestSeries = 1

	seriesLabel     = 1
	seriesSample    = 2
	seriesExemplar  = 3
	seriesHistogram = 4

	labelName  = 1
	labelValue = 2

	sampleValue = 1
	sampleTime  = 2
)

// staleMarker is the NaN with which Prometheus says that a series has ended.
const staleMarker = 0x7ff0000000000002

var errProtobuf = fault.Invalid.Errorf("the body is not a WriteRequest of Prometheus remote write 1.0")

// RemoteWrite reads a request of Prometheus remote write, as Readings does.
func RemoteWrite(ctx context.Context, r Request) (*Body, error) {
	p := &params{Read: Read{Format: formatPrometheus}}
	if err := p.writeSetters().apply(r.Query); err != nil {
		return nil, err
	}
	// The message of version 2.0 has other fields, and would pass for an empty one.
	if _, stated, _ := mime.ParseMediaType(r.ContentType); stated["proto"] != "" && stated["proto"] != "prometheus.WriteRequest" {
		return nil, fault.Unsupported.Errorf("the message %.60q is not supported; use remote write 1.0, prometheus.WriteRequest", stated["proto"])
	}
	w := &remoteWrite{intake: newIntake(ctx, r, p), byLabels: map[string]*gathered{}}
	err := eachField(r.Body, func(f protoField) error {
		if f.number != requestSeries {
			return nil
		}
		return w.readSeries(f)
	})
	if err != nil {
		return nil, err
	}
	return w.finish()
}

// protoField is one field of a Protocol Buffers message.
type protoField struct {
	number protowire.Number
	kind   protowire.Type
	bits   uint64 // of a number
	bytes  []byte // of a text or a message
}

func eachField(message []byte, visit func(protoField) error) error {
	for len(message) > 0 {
		var f protoField
		var size int
		if f.number, f.kind, size = protowire.ConsumeTag(message); size < 0 {
			return errProtobuf
		}
		switch message = message[size:]; f.kind {
		case protowire.BytesType:
			f.bytes, size = protowire.ConsumeBytes(message)
		case protowire.VarintType:
			f.bits, size = protowire.ConsumeVarint(message)
		case protowire.Fixed64Type:
			f.bits, size = protowire.ConsumeFixed64(message)
		default:
			size = protowire.ConsumeFieldValue(f.number, f.kind, message)
		}
		if size < 0 {
			return errProtobuf
		}
		if err := visit(f); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}

// each visits the fields of a field that must be a message.
func (f protoField) each(visit func(protoField) error) error {
	if f.kind != protowire.BytesType {
		return errProtobuf
	}
	return eachField(f.bytes, visit)
}

type remoteWrite struct {
	*intake
	// Prometheus repeats a series' labels with every sample, so they are looked up as they are encoded.
	byLabels map[string]*gathered
	labels   []byte
}

func (w *remoteWrite) readSeries(entry protoField) error {
	w.labels = w.labels[:0]
	samples := 0
	err := entry.each(func(f protoField) error {
		switch f.number {
		case seriesLabel:
			// Labels past this length make no name, and are not worth the memory.
			if len(w.labels) <= maxEncodedLabels {
				w.labels = protowire.AppendBytes(protowire.AppendTag(w.labels, f.number, protowire.BytesType), f.bytes[:min(len(f.bytes), maxEncodedLabels)])
			}
		case seriesSample:
			samples++
		case seriesExemplar:
			w.report.Skip("exemplar", 1, nil)
		case seriesHistogram:
			w.report.Skip("histogram", 1, nil)
		}
		return nil
	})
	if err != nil || samples == 0 {
		return err
	}
	s := w.byLabels[string(w.labels)]
	if s == nil {
		name, tags, err := decodeLabels(w.labels)
		if errors.Is(err, errProtobuf) {
			return err
		} else if err != nil {
			w.report.Skip("datapoint", samples, err)
			return nil
		}
		if s, err = w.series(name, tags); err != nil {
			return err
		}
		if len(w.byLabels) < len(w.byName) { // which bounds it, whatever order the labels come in
			w.byLabels[string(w.labels)] = s
		}
	}
	return entry.each(func(f protoField) error {
		if f.number != seriesSample {
			return nil
		}
		return w.readSample(s, f)
	})
}

const maxEncodedLabels = 4 * maxName

// decodeLabels returns the datapoint of a series: up{job="a"} is up,job=a.
func decodeLabels(encoded []byte) (name string, tags map[string]string, err error) {
	if len(encoded) > maxEncodedLabels {
		return "", nil, errLongName
	}
	var labels []tag
	err = eachField(encoded, func(label protoField) error {
		var t tag
		err := label.each(func(f protoField) error {
			switch f.number {
			case labelName:
				t.key = f.bytes
			case labelValue:
				t.value = f.bytes
			}
			return nil
		})
		if len(t.value) > 0 { // an empty label is an absent one
			labels = append(labels, t)
		}
		return err
	})
	if err := cmp.Or(err, sortTags(labels)); err != nil {
		return "", nil, err
	}
	at := slices.IndexFunc(labels, func(t tag) bool { return string(t.key) == "__name__" })
	if at < 0 {
		return "", nil, errors.New("a series has no label __name__")
	}
	metric := labels[at].value
	labels = slices.Delete(labels, at, at+1)
	if name = string(appendTags(appendEscaped(nil, metric), labels)); len(name) > maxName {
		return "", nil, fmt.Errorf("%.60s: %w", metric, errLongName)
	}
	return name, tagMap(labels), nil
}

func (w *remoteWrite) readSample(s *gathered, sample protoField) error {
	var bits uint64
	var millis int64
	err := sample.each(func(f protoField) error {
		switch {
		case f.number == sampleValue && f.kind == protowire.Fixed64Type:
			bits = f.bits
		case f.number == sampleTime && f.kind == protowire.VarintType:
			millis = int64(f.bits)
		case f.number == sampleValue || f.number == sampleTime:
			return errProtobuf
		}
		return nil
	})
	switch value := math.Float64frombits(bits); {
	case err != nil:
		return err
	case bits == staleMarker:
		w.report.Skip("stale", 1, nil)
	case math.IsNaN(value) || math.IsInf(value, 0):
		w.report.Skip("notFinite", 1, nil)
	case millis < series.MinTime/1e6 || millis >= series.MaxTime/1e6:
		w.report.Skip("time", 1, fmt.Errorf("%.80s: %d ms is outside the years 1678 to 2261", s.Name, millis))
	default:
		if err := w.checkFuture(millis * 1e6); err != nil {
			w.report.Skip("future", 1, fmt.Errorf("%.80s: %w", s.Name, err))
			return nil
		}
		return w.add(s, millis*1e6, value)
	}
	return nil
}
