package geo

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/curve"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const (
	maxLayers    = 200 // each is a table, which costs every node about 2 MB of heap
	maxNameBytes = 256
	maxIndexes   = 5 // each is two of Cassandra's, which allows ten a table
	defaultLevel = 6 // cells of about 145 km
)

// The time bins and the compactions.
const (
	noBins, daily, weekly, monthly, yearly = "none", "day", "week", "month", "year"
	leveled, timeWindow                    = "leveled", "timeWindow"
)

// timeless is the bin of features without a time, and of all features in a layer without bins.
const timeless = 0

// Settings are what users choose about a layer.
type Settings struct {
	Name            string         `json:"name"`
	TimeBin         string         `json:"timeBin"`
	Level           int            `json:"level"`
	Retention       loose.Duration `json:"retention,omitzero"`
	Compaction      string         `json:"compaction"`
	Indexes         []string       `json:"indexes"`
	ServerFunctions bool           `json:"serverFunctions"`
}

// Layer is a layer's definition, as it is stored.
type Layer struct {
	Settings
	// Table is never used twice, so a layer made again shares nothing with its namesake.
	Table string `json:"table"`
	// Filled are those of Indexes whose columns every row has by now.
	Filled []string `json:"filled,omitempty"`
	// Searchable says that Cassandra could index those columns.
	Searchable bool `json:"searchable,omitempty"`

	stored string // the definition as read, to notice another writer's change
}

// Change sets some of a layer's settings, and keeps the others.
type Change struct {
	Name            loose.String    `json:"name"`
	TimeBin         loose.String    `json:"timeBin"`
	Level           *loose.Int      `json:"level"`
	Retention       *loose.Duration `json:"retention"`
	Compaction      loose.String    `json:"compaction"`
	Indexes         loose.Strings   `json:"indexes"`
	ServerFunctions *loose.Bool     `json:"serverFunctions"`
}

func defaults(name string) Settings {
	return Settings{Name: name, TimeBin: weekly, Level: defaultLevel, Compaction: leveled, Indexes: []string{}}
}

func (c Change) applyTo(s Settings) Settings {
	s.TimeBin, s.Compaction = cmp.Or(string(c.TimeBin), s.TimeBin), cmp.Or(string(c.Compaction), s.Compaction)
	if c.Level != nil {
		s.Level = int(*c.Level)
	}
	if c.Retention != nil {
		s.Retention = *c.Retention
	}
	if c.Indexes != nil {
		s.Indexes = slices.Clone(c.Indexes)
		slices.Sort(s.Indexes)
		s.Indexes = slices.Compact(s.Indexes)
	}
	if c.ServerFunctions != nil {
		s.ServerFunctions = bool(*c.ServerFunctions)
	}
	return s
}

// CheckName refuses what cannot be a layer's name.
func CheckName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxNameBytes || !utf8.ValidString(name) {
		return fault.Invalid.Errorf("a layer needs a name, of at most %d bytes of UTF-8", maxNameBytes)
	}
	return nil
}

func (s Settings) check() error {
	switch {
	case !slices.Contains([]string{noBins, daily, weekly, monthly, yearly}, s.TimeBin):
		return fault.Invalid.Errorf("unknown timeBin %q: use none, day, week, month or year", s.TimeBin)
	case s.Level < 0 || s.Level > curve.MaxLevel:
		return fault.Invalid.Errorf("level %d is outside 0 to %d", s.Level, curve.MaxLevel)
	case s.Compaction != leveled && s.Compaction != timeWindow:
		return fault.Invalid.Errorf("unknown compaction %q: use leveled or timeWindow", s.Compaction)
	case len(s.Indexes) > maxIndexes:
		return fault.Invalid.Errorf("a layer can have at most %d indexes", maxIndexes)
	}
	for _, name := range s.Indexes {
		if slices.Contains([]string{"", feature.IDName, feature.TimeName, feature.GeometryName}, name) {
			return fault.Invalid.Errorf("indexes: %q is not a property that can be indexed", name)
		}
	}
	return CheckName(s.Name)
}

// bin returns the bin of a time: its first day in UTC, such as 20250127.
func (s Settings) bin(t int64) int {
	switch s.TimeBin {
	case daily:
		return bucket.DayKey(t)
	case weekly:
		sinceMonday := (time.Unix(0, t).UTC().Weekday() + 6) % 7
		return bucket.DayKey(t - int64(sinceMonday)*int64(24*time.Hour))
	case monthly:
		return bucket.MonthKey(t)*100 + 1
	case yearly:
		return bucket.DayKey(t)/10000*10000 + 101
	}
	return timeless
}

// retained returns the times that have not expired.
func (s Settings) retained(now time.Time) series.Range {
	if s.Retention == 0 {
		return series.Always
	}
	return series.Range{From: series.Time(now.Add(-time.Duration(s.Retention))), To: series.MaxTime}
}

// ttl returns for how many seconds Cassandra should keep f, or 0 for ever. Retention
// counts from the feature's time, or from now if it has none.
func (s Settings) ttl(f *feature.Feature, now time.Time) int {
	lastExpiry := time.Date(2038, 1, 1, 0, 0, 0, 0, time.UTC) // Cassandra refuses a later one
	expiry := now.Add(time.Duration(s.Retention))
	if f.Timed {
		expiry = time.Unix(0, f.Time).Add(time.Duration(s.Retention))
	}
	if s.Retention == 0 || expiry.After(lastExpiry) {
		return 0
	}
	return int(max(expiry.Sub(now), 0)/time.Second) + 1
}
