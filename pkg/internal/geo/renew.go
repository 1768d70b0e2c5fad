package geo

import (
	"context"
	"time"

	"zerorow/pkg/internal/cassandra"
)

// renewed returns the stamp of a version that is written again to expire later. At the
// same stamp Cassandra would keep the copy that expires; at a later one, it could undo a newer write.
func renewed(stamp cassandra.Stamp) cassandra.Stamp { return stamp + 1 }

// renew writes the features again that would expire before the layer's retention ends.
func (s *Store) renew(ctx context.Context, layer *Layer) error {
	if !layer.Renewing {
		return nil
	}
	err := s.eachPage(ctx, layer, func(rows []row) error {
		const rounding = 60 // seconds
		var due []stamped
		now, met := time.Now(), map[string]bool{}
		for _, r := range rows {
			if wanted := layer.ttl(r.stamped, now); r.ttl != 0 && (wanted == 0 || wanted > r.ttl+rounding) && !met[r.ID] {
				due, met[r.ID] = append(due, stamped{r.Feature, renewed(r.stamp)}), true
			}
		}
		return s.writeRound(ctx, layer, due, now)
	})
	if err != nil {
		return err
	}
	layer.Renewing = false
	return s.save(ctx, layer)
}
