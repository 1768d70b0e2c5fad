package feature

import "hash/maphash"

// IDSet remembers ids by their 64-bit hashes, in about 12 bytes each: a third of what a map takes.
// The zero IDSet is empty.
type IDSet struct {
	// Each shard is a table with linear probing, in which 0 is free. They grow one at a time, so little is ever copied.
	shards [256]struct {
		slots []uint64
		used  int
	}
	len, bytes int
}

var idSeed = maphash.MakeSeed()

// Add reports whether an id is new.
func (s *IDSet) Add(id string) bool {
	hash := max(maphash.String(idSeed, id), 1)
	shard := &s.shards[hash>>56]
	if 5*shard.used >= 4*len(shard.slots) {
		old := shard.slots
		shard.slots = make([]uint64, len(old)+len(old)/2+4)
		s.bytes += 8 * (len(shard.slots) - len(old))
		for _, known := range old {
			if known != 0 {
				*slotFor(shard.slots, known) = known
			}
		}
	}
	slot := slotFor(shard.slots, hash)
	if *slot == hash {
		return false
	}
	*slot, shard.used, s.len = hash, shard.used+1, s.len+1
	return true
}

// slotFor returns where a hash is, or else where it belongs.
func slotFor(slots []uint64, hash uint64) *uint64 {
	i := int(hash % uint64(len(slots)))
	for slots[i] != 0 && slots[i] != hash {
		if i++; i == len(slots) {
			i = 0
		}
	}
	return &slots[i]
}

// Len returns the number of ids.
func (s *IDSet) Len() int { return s.len }

// Size returns the bytes that they take.
func (s *IDSet) Size() int { return s.bytes }
