package table

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// Line is a row as a log line.
type Line struct {
	Time        int64
	Body, Level string
	Labels      series.Labels // the row's own, and its other columns
}

// Logs makes lines of the rows of a Rows.
type Logs struct {
	rows        *Rows
	body, level int // among its Columns; -1 if not known
}

var (
	bodyName  = regexp.MustCompile(`(?i)^(log_?)?(message|msg|body|line|text)$`)
	levelName = regexp.MustCompile(`(?i)^(log_?)?(level|lvl|severity)$`)
)

// AsLogs adds the columns of a line's body and level to those that are read. Either may be left to be found by its name.
func (r *Rows) AsLogs(body, level string) (*Logs, error) {
	byName := func(name *regexp.Regexp, among []string) string {
		if i := slices.IndexFunc(among, name.MatchString); i >= 0 {
			return among[i]
		}
		return ""
	}
	all := slice.Map(r.mapping.Columns, func(c *meta.Column) string { return c.Name })
	body, level = cmp.Or(body, byName(bodyName, r.Columns)), cmp.Or(level, byName(levelName, all))
	if body == "" && !slices.ContainsFunc(r.values, r.mayBeBody) {
		if body = byName(bodyName, all); body == "" {
			return nil, fault.Invalid.Errorf("body: name the column of %s that holds a log line: choose from %s", r.Name, meta.Names(r.mapping.Columns))
		}
	}
	err := cmp.Or(r.addColumns("body", body), r.addColumns("level", level))
	return &Logs{r, slices.Index(r.Columns, body), slices.Index(r.Columns, level)}, err
}

func (r *Rows) mayBeBody(v value) bool {
	return (v.paths != nil || v.column.Codec.IsText()) && !v.column.IsKey() && !levelName.MatchString(v.name)
}

// longestText returns the column with the most text in these rows.
func (l *Logs) longestText(rows []Row) int {
	longest, most := 0, -1
	for i := range l.rows.Columns {
		length := 0
		for _, row := range rows {
			length += len(row.Cells[i].Value)
		}
		if l.rows.mayBeBody(l.rows.values[i]) && length > most {
			longest, most = i, length
		}
	}
	return longest
}

// Lines converts rows.
func (l *Logs) Lines(rows []Row) []Line {
	body := l.body
	if body < 0 {
		body = l.longestText(rows)
	}
	return slice.Map(rows, func(row Row) Line {
		line := Line{Time: row.Time, Body: row.Cells[body].Text(), Labels: maps.Clone(row.Labels)}
		if l.level >= 0 {
			line.Level = row.Cells[l.level].Text()
		}
		for i, cell := range row.Cells {
			if i != body && i != l.level && !cell.IsNull() {
				line.Labels[l.rows.Columns[i]] = cell.Text()
			}
		}
		return line
	})
}
