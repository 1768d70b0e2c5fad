// Package table reads tables that users already have.
//
// A tablespec.Spec says which columns hold the time, the bucket and the values. Open checks
// it against the schema and returns a series.Source, which works out the
// partitions of a time range, reads them side by side and puts their rows in
// order. OpenRows reads whole rows instead. Package propose finds a Spec.
//
// A read goes through these files in turn:
//
//   - mapping.go checks the Spec, with choice.go, labels.go and values.go.
//   - groups.go finds the groups: series that share their fixed labels.
//   - spans.go hands on each group's time, span by span. With settledAfter, the
//     cache files answer for some spans, and keep others.
//   - periods.go and plan.go cut a span into jobs, each some buckets of one group.
//   - statement.go spells a job's SELECT, and reader.go runs it.
//   - decode.go turns a page into runs of readings with the same labels.
//   - sorter.go puts the readings in time order. Rows skip it.
//   - check.go warns if the buckets are not what the Spec says.
//
// search.go reads from one end of a range until a goal is met: the nearest
// reading of each series (nearest.go), or the newest rows (rows_newest.go).
package table
