package geo

import (
	"encoding/json"
	"fmt"
	"maps"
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
	// Track is the property that tells vehicles apart, if their newest positions are kept.
	Track string `json:"track,omitempty"`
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
	// Renewing says that the retention grew, and some rows may still expire at the old time.
	Renewing bool `json:"renewing,omitempty"`
	// Positions is the key of the tracks' newest positions. Queries use them once they are PositionsFilled.
	Positions       string `json:"positions,omitempty"`
	PositionsFilled bool   `json:"positionsFilled,omitempty"`

	stored string // the definition as read, to notice another writer's change
}

// Change is a layer's name, and the settings to change as JSON. Null or empty text restores a default.
type Change map[string]json.RawMessage

func (c Change) name() string {
	var name loose.String
	_ = loose.Decode(c["name"], &name) // a layer without a name is refused later
	return string(name)
}

func defaults(name string) Settings {
	return Settings{Name: name, TimeBin: weekly, Level: defaultLevel, Compaction: leveled, Indexes: []string{}}
}

func (c Change) applyTo(s Settings) (Settings, error) {
	s.Indexes = slices.Clone(s.Indexes)
	fields := map[string]any{
		"name": (*loose.String)(&s.Name), "timeBin": (*loose.String)(&s.TimeBin), "level": (*loose.Int)(&s.Level),
		"retention": &s.Retention, "compaction": (*loose.String)(&s.Compaction),
		"indexes": (*loose.Strings)(&s.Indexes), "serverFunctions": (*loose.Bool)(&s.ServerFunctions), "track": (*loose.String)(&s.Track),
	}
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if fields[key] == nil {
			return s, fault.Invalid.Errorf("unknown field %.40q: a layer has %s", key, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if text := string(c[key]); text == "null" || text == `""` {
			s.restore(key)
		} else if err := loose.Decode(c[key], fields[key]); err != nil {
			return s, fmt.Errorf("%s: %w", key, err)
		}
	}
	s.Indexes = append([]string{}, slices.Compact(slices.Sorted(slices.Values(s.Indexes)))...)
	return s, s.check()
}

func (s *Settings) restore(key string) {
	switch usual := defaults(s.Name); key {
	case "timeBin":
		s.TimeBin = usual.TimeBin
	case "level":
		s.Level = usual.Level
	case "retention":
		s.Retention = usual.Retention
	case "compaction":
		s.Compaction = usual.Compaction
	case "indexes":
		s.Indexes = usual.Indexes
	case "serverFunctions":
		s.ServerFunctions = usual.ServerFunctions
	case "track":
		s.Track = usual.Track
	}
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
	case len(s.Track) > maxNameBytes, feature.IsOwn(s.Track) && s.Track != feature.IDName:
		return fault.Invalid.Errorf("track: %.40q is not a property that can tell vehicles apart", s.Track)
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
// counts from the feature's time, or from its write if it has none.
func (s Settings) ttl(f stamped, now time.Time) int {
	lastExpiry := time.Date(2038, 1, 1, 0, 0, 0, 0, time.UTC) // Cassandra refuses a later one
	expiry := time.UnixMicro(int64(f.stamp)).Add(time.Duration(s.Retention))
	if f.Timed {
		expiry = time.Unix(0, f.Time).Add(time.Duration(s.Retention))
	}
	if s.Retention == 0 || expiry.After(lastExpiry) {
		return 0
	}
	return int(max(expiry.Sub(now), 0)/time.Second) + 1
}
