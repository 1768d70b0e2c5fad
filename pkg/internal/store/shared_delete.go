package store

import (
	"context"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

// delete leaves the zero row alone. It first notes in the catalog that the datapoint is
// unsettled, and until some process has settled it, its latest value comes from the rows.
func (l *shared) delete(ctx context.Context, d *Datapoint, r series.Range) error {
	if err := l.ensureAfresh(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	stamp := cassandra.NextStamp()
	days, err := l.readDays(ctx, d, r)
	if err != nil || len(days) == 0 {
		return err
	}
	if err := l.entries.save(ctx, datapointsTable, change{key: d.key, stamp: deletedCell}); err != nil {
		return err
	}
	l.tasks.settleLater(d.key, cassandra.NextStamp())

	// The marks outdate the blobs, but deleted readings should not linger in them.
	groups := l.deleteBlobs(d, append(days.months(), days...))
	// A tombstone must not reach a day between these, which a racing write may enter and which would have no mark of ours.
	for _, run := range days.runs() {
		for _, s := range d.stretches(run, r) {
			for _, key := range s.keys {
				groups = append(groups, onePartition(l.rows(d).within("DELETE", key, s.Range)))
			}
		}
	}
	_, err = l.changeRows(ctx, []rowChange{{d, days}}, false, func() error { return send(ctx, l.client, stamp, groups) })
	return err
}

// runs cuts periods wherever one does not begin at the end of the one before.
func (ps periods) runs() (runs []periods) {
	first := 0
	for i := range ps {
		if i+1 == len(ps) || ps[i+1].From != ps[i].To || ps[i+1].isMonth() != ps[i].isMonth() {
			runs, first = append(runs, ps[first:i+1]), i+1
		}
	}
	return runs
}

// deleteBlobs returns the groups that delete the blobs of days and months.
func (l *shared) deleteBlobs(d *Datapoint, of periods) (groups []writeGroup) {
	for _, run := range of.runs() {
		for _, place := range d.blobPlaces(run[0]) {
			for _, key := range run.buckets(place.bucketOf) {
				groups = append(groups, onePartition(l.onBlobs("DELETE", place.table, d, key, run.span())))
			}
		}
	}
	return groups
}

// drop is one change to the catalog, after which the key is never read or given out again.
// If the sweep fails, the datapoint's settling makes up for it.
func (l *shared) drop(ctx context.Context, d *Datapoint) error {
	if err := l.ensureAfresh(ctx); err != nil {
		return err
	}
	if err := l.entries.save(ctx, datapointsTable, change{key: d.key, stamp: droppedCell}); err != nil {
		return err
	}
	l.tasks.settleLater(d.key, cassandra.NextStamp())
	_ = l.sweep(ctx, d)
	return nil
}

// afterRacingWrites returns a stamp above those of all the writes that may be under way.
func afterRacingWrites() cassandra.Stamp {
	return cassandra.NextStamp() + cassandra.Stamp(surelyOver/time.Microsecond)
}

// sweep deletes all partitions of a dropped datapoint but its directory, which a later sweep needs.
func (l *shared) sweep(ctx context.Context, d *Datapoint) error {
	days, err := l.readDays(ctx, d, series.Always)
	if err != nil {
		return err
	}
	type partition struct {
		table  string
		bucket any
	}
	partitions := map[partition]bool{{readingsTable, zeroBucket}: true, {packsTable, monthPacksBucket}: true}
	for _, day := range days {
		partitions[partition{summariesTable, bucket.MonthKey(day.From)}] = true
		for _, key := range append(d.bucketsOf(day), d.bucketOf(day.From)) {
			partitions[partition{readingsTable, key}], partitions[partition{packsTable, key}] = true, true
		}
	}
	var groups []writeGroup
	for p := range partitions {
		groups = append(groups, onePartition(cassandra.Bind("DELETE FROM "+l.keyspace.Qualify(p.table)+" WHERE datapoint = ? AND bucket = ?", d.key, p.bucket)))
	}
	return send(ctx, l.client, afterRacingWrites(), groups)
}
