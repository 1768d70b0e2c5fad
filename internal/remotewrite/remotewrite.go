// Package remotewrite encodes requests of Prometheus remote write 1.0, for tests and the benchmark.
package remotewrite

import (
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Sample is one value of a series.
type Sample struct {
	Millis int64
	Value  float64
}

// Stale is the value with which Prometheus ends a series.
var Stale = math.Float64frombits(0x7ff0000000000002)

// Append adds a series to a request that is not yet packed with snappy.
func Append(request []byte, labels map[string]string, samples ...Sample) []byte {
	var series []byte
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		series = field(series, 1, field(field(nil, 1, []byte(name)), 2, []byte(labels[name])))
	}
	for _, s := range samples {
		sample := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), math.Float64bits(s.Value))
		sample = protowire.AppendVarint(protowire.AppendTag(sample, 2, protowire.VarintType), uint64(s.Millis))
		series = field(series, 2, sample)
	}
	return field(request, 1, series)
}

func field(message []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), content)
}
