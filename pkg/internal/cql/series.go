package cql

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"strings"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// About how many bytes each of these takes, beside the labels' text.
const seriesSize, labelSize, pointSize = 384, 64, 20

// A grouping sorts a result into series. Rows come in any order, so it holds them all.
type grouping struct {
	named  []string
	ranged []string

	row *cassandra.Row
	roles
	identity []int // the labels that tell series apart; the others are those of a series' first row
	byKey    map[string]*group
	groups   []*group
	key      []byte
	timeless int
	memory   budget.Growth
}

// A group is the rows of one set of labels.
type group struct {
	labels series.Labels
	points [][]series.Point // for each value column
}

// Series reads the result as series. The columns named in labels are labels even if they are numbers.
func (s *Select) Series(ctx context.Context, client *cassandra.Client, labels []string) (Result, error) {
	return s.run(ctx, client, &grouping{named: labels, ranged: s.ranged})
}

func (s *grouping) start(row *cassandra.Row) (err error) {
	s.roles, err = assignRoles(row, s.named, s.ranged)
	s.row, s.identity, s.byKey = row, s.labels, map[string]*group{}
	return err
}

func (s *grouping) add(ctx context.Context) error {
	at, ok, err := s.timeOf(s.row)
	if !ok {
		s.timeless++
		return err
	}
	if err := s.memory.Add(ctx, pointSize*len(s.values)); err != nil {
		return err
	}
	g, err := s.groupOfRow(ctx)
	if err != nil {
		return err
	}
	for i, column := range s.values {
		g.points[i] = append(g.points[i], series.Point{Time: at, Value: s.row.Types[column].Number(s.row.Value(column))})
	}
	return nil
}

// groupOfRow goes by the labels' bytes, which saves spelling them for every row.
// Null is then the same as empty text, as it is in a label.
func (s *grouping) groupOfRow(ctx context.Context) (*group, error) {
	s.key = appendKey(s.key[:0], s.row, s.identity)
	if g := s.byKey[string(s.key)]; g != nil {
		return g, nil
	}
	if err := s.memory.Add(ctx, (1+len(s.values))*(seriesSize+labelSize*len(s.labels))+3*len(s.key)); err != nil {
		return nil, err
	}
	g := &group{textsOf(s.row, s.labels), make([][]series.Point, len(s.values))}
	s.byKey[string(s.key)], s.groups = g, append(s.groups, g)
	return g, nil
}

func appendKey(key []byte, row *cassandra.Row, columns []int) []byte {
	for _, column := range columns {
		value := row.Value(column)
		key = append(binary.AppendUvarint(key, uint64(len(value))), value...)
	}
	return key
}

// textsOf spells these columns of the row last scanned, by their names.
func textsOf(row *cassandra.Row, columns []int) series.Labels {
	texts := series.Labels{}
	for _, column := range columns {
		texts[row.Names[column]] = row.Types[column].Text(row.Value(column))
	}
	return texts
}

func (s *grouping) finish(ctx context.Context) (Result, error) {
	trace := report.From(ctx)
	if len(s.otherTimes) > 0 {
		trace.Warn(fmt.Sprintf("The time is column %s, though it could be %s. Select the right one AS time, or leave the others out.",
			s.row.Names[s.time], strings.Join(s.otherTimes, " or ")))
	}
	if s.timeless > 0 {
		trace.Warn(fmt.Sprintf("Rows left out because %s is null or outside the years 1678 to 2261: %d.", s.row.Names[s.time], s.timeless))
	}
	all := &series.Memory{}
	for _, g := range s.groups {
		for i, points := range g.points {
			labels := maps.Clone(g.labels)
			labels[fieldLabel] = s.row.Names[s.values[i]]
			all.Add(labels, points)
		}
	}
	return Result{Series: all}, nil
}
