package table

import (
	"slices"
	"time"
	"unsafe"

	"zerorow/pkg/internal/pack"
	"zerorow/pkg/internal/series"
)

// An entry is readings of one group. It does not change once it is in the cache.
type entry struct {
	series   []*keptSeries
	texts    []string // of its own codes, if the values are text
	warnings []string

	// How far a search went, if the entry holds what it found.
	searched series.Range
	gaveUp   bool

	read, expires time.Time
	size          int // bytes
}

type keptSeries struct {
	id      seriesID
	columns series.Labels
	pieces  []piece
	hours   []series.Summary // none where they would save nothing
}

// A piece is some readings: a pack, or plain where a pack could not hold their times.
type piece struct {
	pack  []byte
	plain series.Batch
}

// The bytes of an entry and of a series beside their readings, with their places in maps.
const (
	entryOverhead  = 448
	seriesOverhead = 512
)

// An entryBuilder gathers an entry.
type entryBuilder struct {
	entry
	notes notes
	codes *dictionary
}

func newEntryBuilder(read time.Time) *entryBuilder {
	return &entryBuilder{entry: entry{read: read, size: entryOverhead}, codes: newDictionary()}
}

// add packs all the readings of one series, and may change them. Texts is the dictionary of their codes, or nil.
func (b *entryBuilder) add(id seriesID, columns series.Labels, readings series.Batch, texts []string) {
	const worthSummaries = 96 // readings in a day
	s := &keptSeries{id: id, columns: columns}
	for i, code := range readings.Values {
		if texts != nil && !series.IsNull(code) {
			readings.Values[i] = b.codes.code(texts[int(code)])
		}
	}
	// A summary does not tell of nulls, which a thinned graph shows as gaps.
	if texts == nil && readings.Len() >= worthSummaries && !slices.ContainsFunc(readings.Values, series.IsNull) {
		s.hours = slices.Clone(series.Summarise(nil, readings))
	}
	b.size += seriesOverhead + 2*len(id.run) + len(s.hours)*int(unsafe.Sizeof(series.Summary{}))
	for start := 0; start < readings.Len(); start += pack.MaxReadings {
		some := readings.Slice(start, min(start+pack.MaxReadings, readings.Len()))
		var p piece
		if slices.ContainsFunc(some.Times, func(t int64) bool { return t%int64(time.Millisecond) != 0 }) {
			p.plain.Extend(some)
		} else {
			p.pack = slices.Clone(pack.Encode(pack.Header{Span: series.Range{From: some.Times[0]}}, some))
		}
		s.pieces, b.size = append(s.pieces, p), b.size+cap(p.pack)+16*cap(p.plain.Times)
	}
	b.series = append(b.series, s)
}

func (b *entryBuilder) finish() *entry {
	e := b.entry
	e.texts, e.warnings, e.size = b.codes.texts, b.notes.warnings, b.size+b.codes.unreserved
	e.expires = e.read.Add(maxAge)
	if b.notes.ttl > 0 {
		// TTLs are whole seconds, so a row may have up to one less.
		e.expires = e.read.Add(min(maxAge, b.notes.ttl-time.Second))
	}
	return &e
}

// An unpacker reads entries one after another into the same memory.
type unpacker struct {
	packs pack.Decoder
	codes []float64
}

// unpack hands on the readings of one series of an entry. Texts is the reader's dictionary, or nil.
func (u *unpacker) unpack(e *entry, s *keptSeries, texts *dictionary, to func(series.Batch) error) error {
	for _, p := range s.pieces {
		readings := p.plain
		if p.pack != nil {
			_, readings, _ = u.packs.Readings(p.pack) // it never left the process, so it is whole
		}
		if texts != nil {
			u.codes = append(u.codes[:0], readings.Values...)
			for i, code := range u.codes {
				if !series.IsNull(code) {
					u.codes[i] = texts.code(e.texts[int(code)])
				}
			}
			readings.Values = u.codes
		}
		if err := to(readings); err != nil {
			return err
		}
	}
	return nil
}
