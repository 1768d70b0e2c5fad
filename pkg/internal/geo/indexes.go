package geo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/cql2"
	"zerorow/pkg/internal/geo/feature"
)

// maxIndexedText keeps a term well below what SAI and SASI take.
const maxIndexedText = 256

// indexClasses are tried in turn: SAI from Cassandra 5.0, then SASI, which must be enabled.
var indexClasses = []string{"StorageAttachedIndex", "org.apache.cassandra.index.sasi.SASIIndex"}

// columnsOf names the columns of an indexed property. A property has no fixed type, so
// whatever a filter can read as a number goes in the first, and other text in the second.
func columnsOf(property string) (number, text string) {
	digest := sha256.Sum256([]byte(property))
	return fmt.Sprintf("n_%x", digest[:5]), fmt.Sprintf("t_%x", digest[:5])
}

func indexColumns(properties []string) (columns []string) {
	for _, property := range properties {
		number, text := columnsOf(property)
		columns = append(columns, number, text)
	}
	return columns
}

// indexValues returns f's values for indexColumns.
func indexValues(properties []string, f *feature.Feature) (values []any) {
	for _, property := range properties {
		value := f.Value(property)
		if number, ok := feature.Number(value); ok {
			values = append(values, unsigned(number), gocql.UnsetValue)
		} else if indexableText(value) {
			values = append(values, gocql.UnsetValue, value)
		} else {
			values = append(values, gocql.UnsetValue, gocql.UnsetValue)
		}
	}
	return values
}

func indexableText(value any) bool {
	text, _ := value.(string)
	return text != "" && len(text) <= maxIndexedText && utf8.ValidString(text)
}

// unsigned turns -0 into 0, since Cassandra orders it below.
func unsigned(number float64) float64 {
	if number == 0 {
		return 0
	}
	return number
}

// indexTerms translates the comparisons that the layer's indexes can answer. They may pass more than the filter does.
func (l *Layer) indexTerms(comparisons []cql2.Comparison) (terms clause) {
	if !l.Searchable {
		return terms
	}
	for _, property := range l.Filled {
		numberColumn, textColumn := columnsOf(property)
		low, high, text := math.Inf(-1), math.Inf(1), any(nil)
		for _, c := range comparisons {
			number, numeric := feature.Number(c.Value)
			switch _, isText := c.Value.(string); {
			case c.Name != property, isText && c.Op != "=": // texts are ordered by letter, even '9' and '10'
			case numeric && c.Op == "=":
				low, high = max(low, number), min(high, number)
			case numeric && c.Op[0] == '>':
				low = max(low, number)
			case numeric:
				high = min(high, number)
			case indexableText(c.Value):
				text = c.Value
			}
		}
		if text != nil {
			terms = terms.and(textColumn+" = ?", text)
		}
		if low >= high {
			terms = terms.and(numberColumn+" = ?", unsigned(low))
		} else {
			terms = terms.between(numberColumn, low, high, math.Inf(1))
		}
	}
	return terms
}

// addIndexes gives the table the columns and indexes that it lacks. Where Cassandra has
// no kind of index to offer, Go filters alone.
func (s *Store) addIndexes(ctx context.Context, layer *Layer) error {
	layer.Filled = slices.DeleteFunc(slices.Clone(layer.Filled), func(property string) bool { return !slices.Contains(layer.Indexes, property) })
	table, classes := s.keyspace.Qualify(layer.Table), indexClasses
	for _, property := range layer.unfilled() {
		number, text := columnsOf(property)
		if err := s.client.Define(ctx, fmt.Sprintf("ALTER TABLE %s ADD IF NOT EXISTS (%s double, %s text)", table, number, text)); err != nil {
			return err
		}
		for _, column := range []string{number, text} {
			for ; len(classes) > 0; classes = classes[1:] {
				err := s.client.Define(ctx, fmt.Sprintf("CREATE CUSTOM INDEX IF NOT EXISTS %s ON %s (%s) USING '%s'",
					cassandra.Quote(layer.indexName(column)), table, column, classes[0]))
				if err == nil {
					break
				} else if fault.KindOf(err) != fault.Invalid {
					return err
				}
			}
		}
		layer.Searchable = len(classes) > 0 && (layer.Searchable || len(layer.Filled) == 0)
	}
	return nil
}

func (l *Layer) indexName(column string) string { return l.Table + "_" + column }

func (l *Layer) unfilled() []string {
	return slices.DeleteFunc(slices.Clone(l.Indexes), func(property string) bool { return slices.Contains(l.Filled, property) })
}

// dropIndexes drops those of the former indexes that the layer no longer has. Their
// columns stay, for writers that still have the old definition.
func (s *Store) dropIndexes(ctx context.Context, layer *Layer, former []string) error {
	gone := slices.DeleteFunc(slices.Clone(former), func(property string) bool { return slices.Contains(layer.Indexes, property) })
	for _, column := range indexColumns(gone) {
		if err := s.client.Define(ctx, "DROP INDEX IF EXISTS "+s.keyspace.Qualify(layer.indexName(column))); err != nil {
			return err
		}
	}
	return nil
}

// fillIndexes copies newly indexed properties out of the stored features, and then lets
// queries use them. A copy takes its row's own stamp, so it cannot outlive a deletion.
func (s *Store) fillIndexes(ctx context.Context, layer *Layer) error {
	properties := layer.unfilled()
	if len(properties) == 0 {
		return nil
	}
	update := "UPDATE " + s.keyspace.Qualify(layer.Table) + " USING TIMESTAMP ? AND TTL ? SET " + strings.Join(indexColumns(properties), " = ?, ") +
		" = ? WHERE time_bin = ? AND high_cell = ? AND low_cell = ? AND id = ?"
	err := s.eachPage(ctx, layer, func(rows []row) error {
		var updates batches[partition]
		for _, r := range rows {
			values := slices.Concat([]any{int64(r.stamp), r.ttl}, indexValues(properties, r.Feature), []any{r.bin, r.high, r.low, r.ID})
			updates.add(r.partition, len(r.ID), cassandra.Bind(update, values...))
		}
		return updates.send(ctx, s.client, cassandra.NextStamp())
	})
	if err != nil {
		return err
	}
	layer.Filled = layer.Indexes
	return s.save(ctx, layer)
}
