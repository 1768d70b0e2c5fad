package propose

import (
	"math"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

const maxProposedPaths = 20

func (p *proposer) findValues() {
	free := slice.Filter(p.OfKind(cassandra.Regular), func(c *meta.Column) bool { return p.spec.Time[c.Name] == "" })
	numbers := slice.Filter(free, func(c *meta.Column) bool { return c.Codec.IsNumber() && !p.echoesTime(c) })
	texts := slice.Filter(free, func(c *meta.Column) bool { return c.Codec.IsText() })
	if variants := p.oneForEachType(numbers, texts); variants != nil {
		p.numbers, p.spec.Values, p.spec.Coalesce = variants, namesOf(variants), true
		p.doubt("No sampled row fills more than one of %s, so they are read as one series. Turn coalesce off if they measure different things.", meta.Names(variants))
		return
	}
	if len(numbers) == 0 {
		numbers = slice.Filter(texts, func(c *meta.Column) bool { return p.allFilled(c, func(r *record) bool { return r.hasNumber(c) }) })
	}
	empty := slice.Filter(numbers, func(c *meta.Column) bool { return len(p.valuesOf(c)) == 0 })
	if len(empty) > 0 && len(empty) < len(numbers) {
		p.doubt("The sample has no value in %s. Add them to values if other rows do.", meta.Names(empty))
		numbers = slice.Filter(numbers, func(c *meta.Column) bool { return !slices.Contains(empty, c) })
	}
	if p.numbers, p.spec.Values = numbers, namesOf(numbers); len(numbers) == 0 {
		p.findInTexts(texts)
	}
}

// allFilled reports whether some sampled rows fill a column, and all of those pass a test.
func (p *proposer) allFilled(c *meta.Column, passes func(*record) bool) bool {
	filled := slice.Filter(p.rows, func(r *record) bool { return r.has(c) })
	return len(filled) > 0 && len(slice.Filter(filled, passes)) == len(filled)
}

func (p *proposer) holdsJSON(c *meta.Column) bool {
	return p.allFilled(c, func(r *record) bool {
		return gjson.ValidBytes(r.cells[c]) && gjson.ParseBytes(r.cells[c]).Type == gjson.JSON
	})
}

// oneForEachType returns the columns among which each row chooses one for its value, or nil.
// Text is among them, since devices send some numbers in quotes.
func (p *proposer) oneForEachType(numbers, texts []*meta.Column) []*meta.Column {
	exclusive := func(columns []*meta.Column) bool {
		return !slices.ContainsFunc(p.rows, func(r *record) bool { return len(slice.Filter(columns, r.has)) > 1 })
	}
	isUsed := func(c *meta.Column) bool {
		return slices.ContainsFunc(p.rows, func(r *record) bool { return r.hasNumber(c) })
	}
	if !slices.ContainsFunc(numbers, isUsed) || !exclusive(numbers) ||
		len(slice.Distinct(numbers, func(c *meta.Column) string { return c.Type })) < len(numbers) {
		return nil
	}
	variants := numbers
	for _, c := range texts {
		if longer := append(slices.Clip(variants), c); exclusive(longer) && !p.holdsJSON(c) && (len(numbers) > 1 || isUsed(c)) {
			variants = longer
		}
	}
	if len(variants) < 2 {
		return nil
	}
	return variants
}

// findInTexts finds what to draw of a table without numbers: those in its JSON, or else its states.
func (p *proposer) findInTexts(texts []*meta.Column) {
	var paths []string
	for _, c := range slice.Filter(texts, p.holdsJSON) {
		for _, document := range p.valuesOf(c) {
			for key, value := range gjson.ParseBytes(document).Map() {
				if value.Type == gjson.Number {
					paths = append(paths, c.Name+"."+key)
				}
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	states := slice.Filter(texts, func(c *meta.Column) bool { return len(p.valuesOf(c)) > 0 && p.repeats(c) })
	switch {
	case len(paths) > 0:
		p.spec.Values = paths[:min(len(paths), maxProposedPaths)]
	case len(states) > 0:
		p.spec.Values, p.spec.Text = namesOf(states[:1]), true
		p.doubt("No column outside the key holds numbers, so %s is drawn as text. For logs and events, use a rows query.", states[0].Name)
	default:
		p.doubt("No column outside the key holds numbers. Name the columns to draw under values, or read the table with a rows query.")
	}
}

// Any two small numbers could be a position, so only their names can tell.
var (
	latitudeName  = regexp.MustCompile(`(?i)(^|_)lat(_|$)|latitude`)
	longitudeName = regexp.MustCompile(`(?i)(^|_)(lon|lng|long)(_|$)|longitude`)
)

func (p *proposer) findPosition() {
	find := func(name *regexp.Regexp, most float64) int {
		return slices.IndexFunc(p.Columns, func(c *meta.Column) bool {
			return name.MatchString(c.Name) && p.allFilled(c, func(r *record) bool { return math.Abs(r.number(c)) <= most })
		})
	}
	if latitude, longitude := find(latitudeName, 90), find(longitudeName, 360); latitude >= 0 && longitude >= 0 {
		p.spec.Latitude, p.spec.Longitude = p.Columns[latitude].Name, p.Columns[longitude].Name
	}
}
