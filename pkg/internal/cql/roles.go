package cql

import (
	"slices"
	"strings"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// fieldLabel tells a result's number columns apart.
const fieldLabel = "field"

// roles say, by position, what each column of a result is to its series.
type roles struct {
	time           int
	values, labels []int
	otherTimes     []string // that could as well have been the time
}

// assignRoles gives no role but that of a label to the named columns. Ranged
// are those that the statement compares with the time range.
func assignRoles(row *cassandra.Row, named, ranged []string) (roles, error) {
	var r roles
	for _, name := range named {
		// As in CQL, a name may be written in any case, unless that is what tells two apart.
		i := slices.Index(row.Names, name)
		if i < 0 {
			i = slices.Index(row.Names, strings.ToLower(name))
		}
		if i < 0 {
			return r, fault.Invalid.Errorf("labels: the result has no column %q, only %s", name, strings.Join(row.Names, ", "))
		}
		r.labels = append(r.labels, i)
	}
	var rest []int
	for i, name := range row.Names {
		if !slices.Contains(r.labels, i) && slices.Index(row.Names, name) == i {
			rest = append(rest, i)
		}
	}
	if !r.chooseTime(row, rest, ranged) {
		return r, fault.Invalid.Errorf("format series needs a time: select a timestamp, timeuuid or date, or a count since 1970 AS time")
	}
	rest = slices.DeleteFunc(rest, func(i int) bool { return i == r.time })
	isNumber := func(i int) bool { return row.Types[i].IsNumber() && row.Types[i].String() != "boolean" }
	hasNumber := slices.ContainsFunc(rest, isNumber)
	for _, i := range rest {
		if isNumber(i) || !hasNumber && row.Types[i].IsNumber() {
			r.values = append(r.values, i)
		} else {
			r.labels = append(r.labels, i)
		}
	}
	switch {
	case len(r.values) == 0:
		return r, fault.Invalid.Errorf("format series needs a number column beside the time and the labels: select one, or use format table")
	case slices.ContainsFunc(r.labels, func(i int) bool { return row.Names[i] == fieldLabel }):
		return r, fault.Invalid.Errorf("the label %s names the number columns: give the column %[1]s another name with AS", fieldLabel)
	}
	return r, nil
}

// chooseTime takes the first of the likeliest columns.
func (r *roles) chooseTime(row *cassandra.Row, among []int, ranged []string) bool {
	likelihood := func(i int) int {
		name, t := row.Names[i], row.Types[i]
		exact, counted := t.IsTime() && t.String() != "date", t.IsInteger()
		// The order: a bucket's date may be compared with the range too.
		return slices.Index([]bool{
			name == "time" && (exact || counted),
			slices.Contains(ranged, name) && exact,
			slices.Contains(ranged, name) && counted,
			t.String() == "timestamp",
			exact,
			t.IsTime(),
		}, true)
	}
	best := -1
	for _, i := range among {
		switch rank := likelihood(i); {
		case rank < 0:
		case best < 0 || rank < best:
			best, r.time, r.otherTimes = rank, i, nil
		case rank == best:
			r.otherTimes = append(r.otherTimes, row.Names[i])
		}
	}
	return best >= 0
}

// timeOf returns the time of the row last scanned, if it has one that a frame can carry.
func (r *roles) timeOf(row *cassandra.Row) (at int64, ok bool, err error) {
	t, value := row.Types[r.time], row.Value(r.time)
	if t.IsTime() || t.IsNull(value) {
		at, ok = t.Time(value)
		return at, ok, nil
	}
	count, _ := t.Int(value)
	if unit, ok := calendar.GuessEpochUnit(count); ok {
		return count * int64(unit.Length), true, nil
	}
	return 0, false, fault.Invalid.Errorf("column %s: %s is not a time from 1980 to 2261 in s, ms, us or ns", row.Names[r.time], t.Text(value))
}
