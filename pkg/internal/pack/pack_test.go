package pack

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"zerorow/pkg/internal/series"
)

func dayAt(version uint64, t int64) Header {
	start := series.Floor(t, 24*time.Hour)
	return Header{version, series.Range{From: start, To: start + int64(24*time.Hour)}}
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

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
		header := dayAt(random.Uint64(), random.Int64N(8e18)-4e18)
		var readings series.Batch
		for at := header.Span.From; readings.Len() < int(seed%50)*4 && at < header.Span.To; at += (1 + random.Int64N(900_000)) * int64(time.Millisecond) {
			readings.Append(at, value())
		}

		var d Decoder
		if got, decoded, whole := d.Readings(Encode(header, readings)); !whole || got != header || !slices.Equal(decoded.Times, readings.Times) || !slices.EqualFunc(decoded.Values, readings.Values, sameBits) {
			t.Fatalf("seed %d: %v came back as %v", seed, readings, decoded)
		}
		blob := EncodeSummaries(header, series.Summarise(nil, readings))
		if got, hours, whole := d.Summaries(blob); !whole || !slices.Equal(EncodeSummaries(got, hours), blob) {
			t.Fatalf("seed %d: the summaries changed", seed)
		}
		blob[random.IntN(len(blob))] ^= 1 << random.IntN(8)
		if _, _, whole := d.Summaries(blob); whole {
			t.Fatalf("seed %d: a flipped bit went unnoticed", seed)
		}
	}
}

// The body is sealed afresh, since the checksum would stop nearly every input.
func FuzzBlobBody(f *testing.F) {
	header, readings := dayAt(1, 0), series.Batch{Times: []int64{0, 6e10, 4e12}, Values: []float64{1, 2.5, -3}}
	summaries := EncodeSummaries(header, series.Summarise(nil, readings))
	f.Add(summaries[1 : len(summaries)-crc32.Size])
	body, err := decompressor.DecodeAll(Encode(header, readings)[1:], nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) {
		var d Decoder
		e := encoder(body)
		d.Readings(e.sealCompressed(readingsFormat))
		d.Summaries(e.sealPlain(summariesFormat))
		if len(d.hours) > 24 || d.readings.Len() > MaxReadings {
			t.Errorf("%d hours and %d readings", len(d.hours), d.readings.Len())
		}
	})
}
