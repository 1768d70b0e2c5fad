package store

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"zerorow/pkg/internal/series"
)

func TestBlobsAreLossless(t *testing.T) {
	awkward := []float64{0, math.Copysign(0, -1), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 1 << 53, 1<<53 + 2, 0.1, 1e-9, 1e22}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		value := []func() float64{
			func() float64 { return math.Round(random.NormFloat64()*1e4) / 100 },
			func() float64 { return math.Float64frombits(random.Uint64() &^ (1 << 52)) },
			func() float64 { return awkward[random.IntN(len(awkward))] },
			func() float64 { return float64(random.Int64N(1<<54) - 1<<53) },
			func() float64 { return float64(float32(random.Float64())) },
		}[seed%5]
		header := blobHeader{digest(random.Uint64()), dayAt(random.Int64N(8e18) - 4e18).Range}
		var readings series.Batch
		for at := header.span.From; readings.Len() < int(seed%50)*4 && at < header.span.To; at = after(at, 1+random.IntN(900_000), time.Millisecond) {
			readings.Append(at, value())
		}

		var d decoder
		got, ok := d.open(encodePack(header, readings))
		if decoded := d.pack(got, series.Batch{}); !ok || !d.complete() || got != header || !same(decoded, readings) {
			t.Fatalf("seed %d: %v came back as %v", seed, readings, decoded)
		}
		blob := encodeSummaries(header, series.Summarise(nil, readings))
		got, _ = d.open(blob)
		if again := encodeSummaries(got, d.summaries(got, nil)); !d.complete() || !slices.Equal(again, blob) {
			t.Fatalf("seed %d: the summaries changed", seed)
		}
	}
}

// The body is sealed afresh, since the checksum would stop nearly every input.
func FuzzBlobBody(f *testing.F) {
	header, readings := blobHeader{1, dayAt(0).Range}, ramp(0, 40, time.Minute)
	for _, blob := range [][]byte{encodePack(header, readings), encodeSummaries(header, series.Summarise(nil, readings))} {
		f.Add(must(decompressor.DecodeAll(blob[1:], nil)))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var d decoder
		blob := (*encoder)(&body).seal()
		header, _ := d.open(blob)
		readings := d.pack(header, series.Batch{})
		header, _ = d.open(blob)
		if hours := d.summaries(header, nil); len(hours) > 24 || readings.Len() > readingsPerPack {
			t.Errorf("%d hours and %d readings", len(hours), readings.Len())
		}
	})
}
