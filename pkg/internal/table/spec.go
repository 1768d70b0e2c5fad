// Package table reads series from tables that users already have.
//
// A Spec says which columns hold the time, the bucket and the values. Open
// checks it against the schema and returns a series.Source, which works out the
// partitions of a time range, reads them side by side and puts their rows in
// order. Propose finds a Spec from a table's schema and a sample of its rows.
//
// A read goes through these files in turn:
//
//   - mapping.go checks the Spec. A part (part.go) is one column of a time or a
//     bucket, and the clock (clock.go) makes a time of the parts.
//   - plan.go cuts the range into jobs. A job is some buckets (slots) of the
//     series that share their fixed labels (a group), in each shard (strand).
//   - statement.go spells a job's SELECT, and source.go runs it.
//   - decode.go turns a page into runs of readings with the same labels.
//   - sorter.go hands the readings on in time order.
//   - check.go warns if the buckets are not what the Spec says.
//
// last.go and keys.go answer latest and list with the same parts. The propose
// files each settle one part of a Spec from the rows of sample.go.
package table

import (
	"encoding/json"

	"zerorow/pkg/internal/loose"
)

// Spec is the table object of a query. docs/tables.md describes each key.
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
	Name   string          `json:"name,omitempty"`
	Bucket json.RawMessage `json:"bucket,omitempty"`
}

// zeroRow returns the bucket that holds the newest rows, or nothing.
func (s Spec) zeroRow() string {
	var value loose.String
	if s.Latest == nil || len(s.Latest.Bucket) == 0 {
		return ""
	}
	if value.UnmarshalJSON(s.Latest.Bucket) != nil {
		return string(s.Latest.Bucket) // no column takes it, and the message shows it
	}
	return string(value)
}
