package eval

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// A formula reads its inputs a slice of time at once, so that its memory does not depend on the range.
const (
	readingsPerSlice = 2_000_000
	minSliceShare    = 128    // of each input, however many there are
	maxSliceShare    = 20_000 // however few
	formulaBatch     = 1024
)

// Read implements series.Source.
func (f *formulaSource) Read(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	reader, err := open(f.Labels)
	if err != nil || len(f.leaves) == 0 {
		return err
	}
	m := &merger{formulaSource: f, graph: f.newGraph(), sink: reader.Sink}
	if _, err := f.holdBefore(ctx, m.graph, r.From); err != nil {
		return err
	}
	share := min(max(readingsPerSlice/len(f.leaves), minSliceShare), maxSliceShare)
	for slice := r; !slice.Empty(); {
		end, err := m.mergeSlice(ctx, slice, share)
		if err != nil {
			return err
		}
		// A slice that fits grows, and the one after a slice that was cut is a little shorter than that.
		length := series.Seconds(slice.From, end) * 1e9 * 0.9
		if end == slice.To {
			length *= 1.5
		}
		if slice = (series.Range{From: end, To: r.To}); length < series.Seconds(end, r.To)*1e9 && length < float64(series.MaxTime) {
			slice.To = min(r.To, end+max(1, int64(length)))
		}
	}
	if m.lacking > 0 {
		report.From(ctx).Note(fmt.Sprintf("%q has no value at %d of its inputs' %d times: an input was missing or silent, or the result was not a number.", f.name, m.lacking, m.times))
	}
	return nil
}

// merger computes a formula at every time at which one of its leaves has a reading.
type merger struct {
	*formulaSource
	graph *graph
	sink  series.Sink

	out            series.Batch
	times, lacking int
}

// mergeSlice reads up to share readings of each leaf, and merges them up to the time to which all are whole.
func (m *merger) mergeSlice(ctx context.Context, slice series.Range, share int) (end int64, err error) {
	ctx, release := budget.Scope(ctx)
	defer release()
	readings, ends := make([]series.Batch, len(m.leaves)), make([]int64, len(m.leaves))
	err = fault.Each(ctx, sideBySide, m.leaves, func(ctx context.Context, i int, leaf *Input) error {
		ends[i] = slice.To
		keep := series.SinkFunc(func(b series.Batch) error {
			n := min(b.Len(), share-readings[i].Len())
			if err := budget.Reserve(ctx, 2*pointSize*n); err != nil {
				return err
			}
			if readings[i].Extend(b.Slice(0, n)); n < b.Len() {
				ends[i] = b.Times[n]
				return errEnough
			}
			return nil
		})
		return unlessEnough(leaf.Read(ctx, slice, func(series.Labels) (series.Reader, error) { return series.Reader{Sink: keep}, nil }))
	})
	if err != nil {
		return 0, err
	}
	end = slices.Min(ends)
	var queue cursors
	for i, b := range readings {
		if b = b.Slice(0, b.Search(end)); b.Len() > 0 {
			queue = append(queue, cursor{b.Times[0], i, b})
		}
	}
	heap.Init(&queue)
	var read []int
	for len(queue) > 0 {
		t := queue[0].next
		for read = read[:0]; len(queue) > 0 && queue[0].next == t; {
			if leaf, p := queue.advance(); !series.IsNull(p.Value) {
				m.graph.hold(leaf, p)
				read = append(read, leaf)
			}
		}
		if err := m.compute(ctx, t, read); err != nil {
			return 0, err
		}
	}
	return end, m.flush(ctx)
}

// compute adds the value at t, where these leaves have a reading.
func (m *merger) compute(ctx context.Context, t int64, read []int) error {
	if len(read) == 0 {
		return nil
	}
	value, _, err := m.graph.valueAt(t)
	if err != nil {
		return fmt.Errorf("datapoint %q: %w", m.name, err)
	}
	if m.times++; series.IsNull(value) {
		m.lacking++
	} else {
		m.out.Append(t, value)
		m.given++
		for _, leaf := range read {
			m.readsAt[leaf]++
		}
	}
	if m.times%formulaBatch == 0 {
		return m.flush(ctx)
	}
	return nil
}

func (m *merger) flush(ctx context.Context) error {
	out := m.out
	m.out = out.Slice(0, 0)
	return cmp.Or(ctx.Err(), m.sink.Add(out))
}

// cursor is what is left of one leaf's readings.
type cursor struct {
	next int64
	leaf int
	rest series.Batch
}

// cursors is a heap, with the earliest next reading first.
type cursors []cursor

func (c cursors) Len() int           { return len(c) }
func (c cursors) Less(i, j int) bool { return c[i].next < c[j].next }
func (c cursors) Swap(i, j int)      { c[i], c[j] = c[j], c[i] }
func (c *cursors) Push(x any)        { *c = append(*c, x.(cursor)) }
func (c *cursors) Pop() any          { *c = (*c)[:len(*c)-1]; return nil }

// advance takes the earliest reading.
func (c *cursors) advance() (leaf int, p series.Point) {
	first := &(*c)[0]
	leaf, p = first.leaf, first.rest.At(0)
	if first.rest = first.rest.Slice(1, first.rest.Len()); first.rest.Len() == 0 {
		heap.Pop(c)
	} else {
		first.next = first.rest.Times[0]
		heap.Fix(c, 0)
	}
	return leaf, p
}
