package series

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// Memory is a Source whose readings are all at hand. The zero Memory is empty.
type Memory struct {
	labels []Labels
	points [][]Point
}

// Add takes over the points of a new series, in any order. Those of one time keep theirs.
func (m *Memory) Add(labels Labels, points []Point) {
	if !slices.IsSortedFunc(points, byTime) {
		slices.SortStableFunc(points, byTime)
	}
	m.labels, m.points = append(m.labels, labels), append(m.points, points)
}

func byTime(a, b Point) int { return cmp.Compare(a.Time, b.Time) }

func within(points []Point, r Range) []Point {
	from, _ := slices.BinarySearchFunc(points, Point{Time: r.From}, byTime)
	to, _ := slices.BinarySearchFunc(points, Point{Time: r.To}, byTime)
	return points[from:max(from, to)]
}

// Known implements Source.
func (m *Memory) Known(context.Context) ([]Labels, error) { return m.labels, nil }

// Read implements Source.
func (m *Memory) Read(ctx context.Context, r Range, open func(Labels) (Reader, error)) error {
	const batchSize = 4096
	var batch Batch
	for i, labels := range m.labels {
		reader, err := open(labels)
		if err != nil {
			return err
		}
		for some := range slices.Chunk(within(m.points[i], r), batchSize) {
			batch = batch.Slice(0, 0)
			for _, p := range some {
				batch.Append(p.Time, p.Value)
			}
			if err := cmp.Or(ctx.Err(), reader.Add(batch)); err != nil {
				return err
			}
		}
	}
	return nil
}

// First implements Source.
func (m *Memory) First(_ context.Context, r Range) ([]Latest, error) {
	return m.find(r, slices.All), nil
}

// Last implements Source.
func (m *Memory) Last(_ context.Context, r Range) ([]Latest, error) {
	return m.find(r, slices.Backward), nil
}

func (m *Memory) find(r Range, order func([]Point) iter.Seq2[int, Point]) (found []Latest) {
	for i, labels := range m.labels {
		for _, p := range order(within(m.points[i], r)) {
			if !IsNull(p.Value) {
				found = append(found, Latest{labels, p})
				break
			}
		}
	}
	return found
}
