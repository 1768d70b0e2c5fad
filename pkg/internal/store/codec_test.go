package store

import (
	"hash/crc32"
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
		if got, whole := d.pack(encodePack(header, readings)); !whole || got != header || !same(d.readings, readings) {
			t.Fatalf("seed %d: %v came back as %v", seed, readings, d.readings)
		}
		blob := encodeSummaries(header, series.Summarise(nil, readings))
		if got, whole := d.summaries(blob); !whole || !slices.Equal(encodeSummaries(got, d.hours), blob) {
			t.Fatalf("seed %d: the summaries changed", seed)
		}
		blob[random.IntN(len(blob))] ^= 1 << random.IntN(8)
		if _, whole := d.summaries(blob); whole {
			t.Fatalf("seed %d: a flipped bit went unnoticed", seed)
		}
	}
}

// The body is sealed afresh, since the checksum would stop nearly every input.
func FuzzBlobBody(f *testing.F) {
	header, readings := blobHeader{1, dayAt(0).Range}, ramp(0, 40, time.Minute)
	summaries := encodeSummaries(header, series.Summarise(nil, readings))
	f.Add(summaries[1 : len(summaries)-crc32.Size])
	f.Add(must(decompressor.DecodeAll(encodePack(header, readings)[1:], nil)))
	f.Fuzz(func(t *testing.T, body []byte) {
		var d decoder
		e := encoder(body)
		d.pack(e.sealCompressed())
		d.summaries(e.sealPlain())
		if len(d.hours) > 24 || d.readings.Len() > readingsPerPack {
			t.Errorf("%d hours and %d readings", len(d.hours), d.readings.Len())
		}
	})
}
