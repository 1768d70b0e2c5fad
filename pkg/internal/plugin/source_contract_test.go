package plugin

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"zerorow/pkg/internal/cql"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/series/seriestest"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/tablespec"
	"zerorow/pkg/internal/visibility"
)

func TestEverySourceKeepsTheContract(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var points []series.Point
	for when := at("2024-11-20"); when.Before(at("2025-04-10")); when = when.Add(time.Duration(1+random.IntN(3)*random.IntN(200)) * time.Hour) {
		points = append(points, series.Point{Time: when.UnixNano(), Value: float64(random.IntN(100))})
	}
	for name, start := range testSources(t) {
		t.Run(name, func(t *testing.T) {
			s, all := start(t), []loaded{{name: name + "full", points: points}, {name: name + "empty"}}
			s.load(t, all, "")
			for _, l := range all {
				if name != "cql" || len(l.points) > 0 { // a statement knows only its rows
					seriestest.CheckSource(t, sourceOf(t, s, l), l.points)
				}
			}
		})
	}
}

func sourceOf(t *testing.T, s testSource, l loaded) (source series.Source) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	switch s := s.(type) {
	case *memorySource:
		return s.inputs[l.name]
	case tableSource:
		var spec tablespec.Spec
		check(json.Unmarshal([]byte(toJSON(t, s.mapping([]loaded{l}))), &spec))
		source, err := table.Open(t.Context(), s.source.engine.Client, s.source.engine.Scope, spec)
		check(err)
		return source
	case cqlSource:
		statement, err := cql.Prepare("SELECT ts, value FROM "+s.space+".t", cql.Input{}, s.source.engine.Scope)
		check(err)
		result, err := statement.Series(t.Context(), s.source.engine.Client, nil)
		check(err)
		return result.Series
	}
	engine := s.(interface{ dataSource() *DataSource }).dataSource().engine
	inputs, err := engine.Export(t.Context(), visibility.NewClearance(), []string{l.name}, query.Selector{})
	check(err)
	return inputs[0]
}

func (c client) dataSource() *DataSource { return c.source }
