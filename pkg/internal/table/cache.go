package table

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"zerorow/pkg/internal/series"
)

// DefaultCacheSize is the memory that data sources share unless they set their own.
const DefaultCacheSize = 256 << 20

// maxAge is how long an entry is kept at most, so that a backfill shows in the end.
const maxAge = 6 * time.Hour

// Cache keeps the settled days of one data source's tables. A nil Cache keeps nothing.
type Cache struct {
	*memory
	owner atomic.Uint64 // part of every key; Forget takes another
}

// memory is the entries of one or more Caches.
type memory struct {
	size    int
	entries *otter.Cache[cacheKey, *entry]

	mu    sync.Mutex
	loads map[cacheKey]*dayLoad
}

// cacheKey names what one group of one mapping holds in a UTC day, or nearest to one end of a range.
type cacheKey struct {
	owner  uint64
	group  [16]byte // a hash of the table's version, the mapping and the group
	within series.Range
	kind   entryKind
}

type entryKind uint8

const (
	wholeDay entryKind = iota
	firstReadings
	lastReadings
)

// A dayLoad is a day that is in the cache, or that one query is reading for all that want it.
type dayLoad struct {
	key   cacheKey
	done  chan struct{} // nil if the day was in the cache
	entry *entry        // valid once done is closed; nil if the query failed, or the day was too large
}

var (
	lastOwner    atomic.Uint64
	sharedMemory = sync.OnceValue(func() *memory { return newMemory(DefaultCacheSize) })
)

func newMemory(size int) *memory {
	return &memory{size: size, loads: map[cacheKey]*dayLoad{}, entries: otter.Must(&otter.Options[cacheKey, *entry]{
		MaximumWeight: uint64(size),
		// The collector lets the heap grow to twice what is live.
		Weigher:          func(_ cacheKey, e *entry) uint32 { return uint32(2 * e.size) },
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[cacheKey, *entry]) time.Duration { return time.Until(e.Value.expires) }),
	})}
}

func cacheIn(m *memory) *Cache {
	c := &Cache{memory: m}
	c.owner.Store(lastOwner.Add(1))
	return c
}

// SharedCache returns a Cache within the process's DefaultCacheSize. It sees only its own entries.
func SharedCache() *Cache { return cacheIn(sharedMemory()) }

// NewCache returns a Cache with so many bytes of its own, or nil for none.
func NewCache(size int) *Cache {
	if size <= 0 {
		return nil
	}
	return cacheIn(newMemory(size))
}

// Forget drops every entry, those still being read too, and returns how many there were.
func (c *Cache) Forget() (count int) {
	if c == nil {
		return 0
	}
	owner := c.owner.Swap(lastOwner.Add(1))
	for key := range c.entries.Keys() {
		if key.owner == owner {
			c.entries.Invalidate(key)
			count++
		}
	}
	return count
}

// largestFill is the most bytes that a query may hold of days that have yet to enter the cache.
func (m *memory) largestFill() int { return min(m.size/4, 64<<20) }

func (m *memory) get(key cacheKey) *entry {
	if e, found := m.entries.GetIfPresent(key); found && time.Now().Before(e.expires) {
		return e
	}
	return nil
}

func (c *Cache) put(key cacheKey, e *entry) {
	if key.owner == c.owner.Load() && time.Now().Before(e.expires) {
		c.entries.Set(key, e)
	}
}

// claim returns a dayLoad for each key, and which of them the caller must complete. A
// query takes all its days at once, and so waits only for queries that came
// before it: no two can wait for each other.
func (m *memory) claim(keys []cacheKey) (loads []*dayLoad, own []bool) {
	loads, own = make([]*dayLoad, len(keys)), make([]bool, len(keys))
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, key := range keys {
		if e := m.get(key); e != nil {
			loads[i] = &dayLoad{key: key, entry: e}
		} else if loads[i] = m.loads[key]; loads[i] == nil {
			loads[i], own[i] = &dayLoad{key: key, done: make(chan struct{})}, true
			m.loads[key] = loads[i]
		}
	}
	return loads, own
}

// complete ends a dayLoad with its entry, or with nil. It does nothing to one that has ended.
func (c *Cache) complete(f *dayLoad, e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loads[f.key] != f {
		return
	}
	if f.entry = e; e != nil {
		c.put(f.key, e)
	}
	delete(c.loads, f.key)
	close(f.done)
}
