package cql

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

var (
	scope = cassandra.Scope{Default: "plant", Allowed: []string{"plant", "Lab", "system_auth"}}
	input = Input{
		Range: series.Range{
			From: series.Time(time.Date(2025, time.January, 31, 23, 30, 0, 0, time.UTC)),
			To:   series.Time(time.Date(2025, time.March, 2, 0, 0, 0, 0, time.UTC)) + 1,
		},
		Interval: time.Minute,
		Variables: map[string]loose.Strings{
			"site": {"a,b", "it's"}, "one": {"o'clock"}, "none": {}, "year": {"2025"}, "size": {"1mo"},
			"secret": {"system_auth.roles"}, "more": {"1; DROP TABLE t"}, "again": {"${again:raw}"},
		},
	}
)

// TestPrepare shows each line of a case, or with `whole` all of it, as it would be sent.
func TestPrepare(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			sources := []string{d.Input}
			if !d.HasArg("whole") {
				sources = strings.Split(d.Input, "\n")
			}
			var out strings.Builder
			for _, source := range sources {
				if s, err := Prepare(source, input, scope); err != nil {
					fmt.Fprintf(&out, "%s: %v\n", fault.KindOf(err), err)
				} else {
					fmt.Fprintln(&out, strings.Join(append([]string{s.statement.String()}, s.notes...), " -- "))
				}
			}
			return out.String()
		})
	})
}

func TestOnlyStatementsWhoseRowsAreIndependentAreDivided(t *testing.T) {
	for source, want := range map[string]bool{
		"SELECT v FROM t WHERE k IN (1, 2)":                             true,
		"SELECT toTimestamp(id) FROM t WHERE k IN (1, 2)":               true,
		"SELECT v FROM t WHERE k IN (1, 2) PER PARTITION LIMIT 1":       true,
		"SELECT v FROM t WHERE k IN (1, 2) LIMIT 1":                     false,
		"SELECT max(v) FROM t WHERE k IN (1, 2)":                        false,
		"SELECT CAST(sum(v) AS text) FROM t WHERE k IN (1, 2)":          false,
		"SELECT mine.ttl(v) FROM t WHERE k IN (1, 2)":                   false,
		"SELECT v FROM t WHERE k IN (1, 2) ORDER BY ts DESC":            false,
		"SELECT v FROM t WHERE k IN (1) PER PARTITION LIMIT 1 LIMIT 10": false,
	} {
		s, err := Prepare(source, input, scope)
		if err != nil || s.divisible != want {
			t.Errorf("%s: got %+v, %v; want divisible = %v", source, s, err, want)
		}
	}
}

func TestPartOfAListKeepsEveryOtherValueInItsPlace(t *testing.T) {
	s, err := Prepare("SELECT v FROM t WHERE y = $year AND site IN ($site, 'x)', 'x)', f(1, $one)) AND m IN $__buckets(1mo, yyyyMM) AND z = $year", input, scope)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, list := range inLists(s.statement) {
		got = append(got, fmt.Sprint(list.column, " ", len(list.items), " ", list.with(list.items[1:])))
	}
	want := []string{
		`site 4 SELECT v FROM "plant"."t" WHERE y = '2025' AND site IN ('it''s', 'x)', f(1, 'o''clock')) AND m IN ('202501', '202502', '202503') AND z = '2025'`,
		`m 3 SELECT v FROM "plant"."t" WHERE y = '2025' AND site IN ('a,b', 'it''s', 'x)', 'x)', f(1, 'o''clock')) AND m IN ('202502', '202503') AND z = '2025'`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestStatementsPastALimitAreRefused(t *testing.T) {
	in := input
	in.Variables = map[string]loose.Strings{"many": slices.Repeat(loose.Strings{"x"}, 15_000), "long": {strings.Repeat("x", 1<<19)}}
	for source, want := range map[string]string{
		"SELECT v FROM t -- " + strings.Repeat("x", maxLength):                               "bytes long",
		"SELECT ${long:raw}, ${long:raw}, ${long:raw} FROM t":                                "bytes long",
		"SELECT v FROM t WHERE k IN ('$many$many$many')":                                     "bytes long",
		"SELECT v FROM t WHERE k IN (" + strings.Repeat("$__buckets(1d, yyyy), ", 21) + "0)": "20 times",
		"SELECT v FROM t WHERE k IN ($many, $many)":                                          "more than 20000 values",
		"SELECT v FROM t WHERE k IN ($__buckets(1s, s))":                                     "narrow the time range",
	} {
		if _, err := Prepare(source, in, scope); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", source, err, want)
		}
	}
}

// FuzzPrepare lexes what would be sent: whatever the text and the variable, it is one SELECT on a keyspace in scope.
func FuzzPrepare(f *testing.F) {
	for _, source := range []string{
		"/* FROM x */ SELECT a, \"b\"\"\" FROM \"Lab\".t WHERE k IN ($v) AND s = '$v''s' -- end",
		"select * from ${v:raw} where $__timeFilter(ts) and m in ($__buckets(1mo, 'yyyy-MM', $v));",
		"SELECT $$ ; $$, [[v]], {'a': 1} FROM \"$v\" WHERE a > 1-$__timeFrom // ?\nLIMIT $v",
	} {
		for _, value := range []string{"t", "other.readings", "';--", "\"/*"} {
			f.Add(source, value)
		}
	}
	f.Fuzz(func(t *testing.T, source, value string) {
		in := input
		in.Variables = map[string]loose.Strings{"v": {value}, "w": {value, source}}
		s, err := Prepare(source, in, scope)
		if err != nil {
			if kind := fault.KindOf(err); kind != fault.Invalid && kind != fault.Forbidden {
				t.Fatalf("%s: %v", kind, err)
			}
			return
		}
		sent := s.statement.CQL
		ts, err := lex(sent)
		if err != nil || !ts[0].is("SELECT") {
			t.Fatalf("%q: %v", sent, err)
		}
		var rejoined strings.Builder
		markers := 0
		for _, token := range ts {
			rejoined.WriteString(token.source)
			if token.is("?") {
				markers++
			}
			if token.is(";") || token.kind == verbatim {
				t.Fatalf("%q holds %s", sent, token.source)
			}
		}
		if withoutBlanks := strings.NewReplacer(" ", "", "\n", "").Replace; withoutBlanks(rejoined.String()) != withoutBlanks(sent) {
			t.Fatalf("%q holds a comment", sent)
		}
		if markers != len(s.statement.Args) {
			t.Fatalf("%q has %d values", sent, len(s.statement.Args))
		}
		from := slices.IndexFunc(ts, func(t token) bool { return t.is("FROM") })
		if keyspace := ts.at(from + 1).source; keyspace != `"plant"` && keyspace != `"Lab"` || !ts.at(from+2).is(".") {
			t.Fatalf("%q reads %s", sent, keyspace)
		}
		for _, list := range inLists(s.statement) {
			if part := list.with(list.items); len(part.Args) > markers {
				t.Fatalf("%q became %q", sent, part.CQL)
			}
		}
	})
}
