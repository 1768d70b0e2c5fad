// Package tablespec holds the table object of a query, which says how to read a
// table that the user already has. It does no I/O.
package tablespec

import (
	"slices"

	"zerorow/pkg/internal/loose"
)

// Spec maps a table. docs/tables.md describes each key.
type Spec struct {
	Keyspace  string                   `json:"keyspace"`
	Name      string                   `json:"name"`
	Time      map[string]string        `json:"time,omitempty"`
	Bucket    map[string]string        `json:"bucket,omitempty"`
	Every     loose.String             `json:"every,omitempty"`
	Timezone  string                   `json:"timezone,omitempty"`
	Origin    loose.String             `json:"origin,omitempty"`
	Shards    map[string]loose.Int     `json:"shards,omitempty"`
	Values    loose.Strings            `json:"values,omitempty"`
	Coalesce  loose.Bool               `json:"coalesce,omitempty"`
	Where     map[string]loose.Strings `json:"where,omitempty"`
	Ignore    loose.Strings            `json:"ignore,omitempty"`
	AllowScan loose.Bool               `json:"allowScan,omitempty"`
	Latest    *Latest                  `json:"latest,omitempty"`

	Text         loose.Bool                         `json:"text,omitempty"`
	Labels       loose.Strings                      `json:"labels,omitempty"`
	Names        map[string]map[string]loose.String `json:"names,omitempty"`
	SettledAfter loose.Duration                     `json:"settledAfter,omitempty"`
	Latitude     string                             `json:"latitude,omitempty"`
	Longitude    string                             `json:"longitude,omitempty"`
}

// Latest says where a table's writer keeps the newest row of each series: in
// another table, or in a bucket of its own.
type Latest struct {
	Name   string       `json:"name,omitempty"`
	Bucket loose.String `json:"bucket,omitempty"`
}

// ZeroRow returns the bucket that holds the newest rows, or nothing.
func (s Spec) ZeroRow() string {
	if s.Latest == nil {
		return ""
	}
	return string(s.Latest.Bucket)
}

// IsLabel reports whether a column tells series apart.
func (s Spec) IsLabel(column string, inKey bool) bool {
	if s.PlacesRows(column) || slices.Contains(s.Ignore, column) {
		return false
	}
	return s.Where[column] != nil || slices.Contains(s.Labels, column) || inKey && !slices.Contains(s.Values, column)
}

// PlacesRows reports whether a column is a part of the time, a bucket or a shard.
func (s Spec) PlacesRows(column string) bool {
	_, isTime := s.Time[column]
	_, isBucket := s.Bucket[column]
	_, isShard := s.Shards[column]
	return isTime || isBucket || isShard
}
