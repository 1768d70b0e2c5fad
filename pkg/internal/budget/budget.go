// Package budget bounds the memory of all requests in the process together.
//
// A request opens an Account, and reserves memory before it allocates it. Its
// first few MiB come from a pool of their own, so that small panels and alerts
// pass while large requests wait. Work that others should not wait behind, such as
// an import or reading ahead, keeps within a Share.
package budget

import (
	"context"
	"math"
	"sync"

	"zerorow/pkg/internal/fault"
)

// Process is the one budget that all data sources share.
var Process = New(512<<20, 96<<20, 4<<20)

// Budget is an amount of memory.
type Budget struct {
	large, small, allowance int

	mu                   sync.Mutex
	largeUsed, smallUsed int
	holders              int               // accounts that hold large memory
	waiting              map[*Account]bool // those of them that wait for more
	freed                chan struct{}     // closed and replaced whenever memory comes back
}

// New returns a budget with a small pool for the first allowance bytes of each
// account, and a large pool for the rest.
func New(large, small, allowance int) *Budget {
	return &Budget{large: large, small: small, allowance: allowance, waiting: map[*Account]bool{}, freed: make(chan struct{})}
}

// Account is the memory of one request. It is safe for concurrent use.
type Account struct {
	budget       *Budget
	small, large int
	root         scope
}

// scope is the part of an account that one piece of work has reserved.
type scope struct {
	account *Account
	parent  *scope
	held    int // with that of the scopes inside it
	closed  bool
}

type contextKey struct{}

// Open returns a context whose reservations go to a new Account.
func (b *Budget) Open(ctx context.Context) (context.Context, *Account) {
	a := &Account{budget: b}
	a.root.account = a
	return context.WithValue(ctx, contextKey{}, &a.root), a
}

// Close gives back all that the account holds.
func (a *Account) Close() { a.root.release(math.MaxInt, true) }

// Scope returns a context for working memory. Done gives back all that was reserved with it.
func Scope(ctx context.Context) (_ context.Context, done func()) {
	parent, _ := ctx.Value(contextKey{}).(*scope)
	if parent == nil {
		return ctx, func() {}
	}
	s := &scope{account: parent.account, parent: parent}
	return context.WithValue(ctx, contextKey{}, s), func() { s.release(math.MaxInt, true) }
}

// A Share is how much of the large pool, from 0 to 1, may be in use once a reservation
// has been made. What it leaves stays free for others, and so does the small pool.
type Share float64

const everything Share = 1 // with the small pool

// ErrBusy refuses a request for which there is no memory now.
var ErrBusy = fault.Busy.Errorf("other requests are using the plugin's memory: try again in a moment, or ask for less")

// Reserve takes memory until Release, or the end of the context's Scope or Account.
// It waits its turn or refuses. Without an Account it does nothing.
//
// It takes a lock, so reserve for a page or a batch, not for each row.
func Reserve(ctx context.Context, bytes int) error { return everything.Reserve(ctx, bytes) }

// Reserve is the package's Reserve, within the share.
func (share Share) Reserve(ctx context.Context, bytes int) error {
	s, _ := ctx.Value(contextKey{}).(*scope)
	if s == nil || bytes <= 0 {
		return nil
	}
	for {
		freed, err := s.takeOrQueue(bytes, share)
		if freed == nil {
			return err
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ErrBusy
		}
	}
}

// TryReserve is Reserve that never waits, and reports whether there was room.
func (share Share) TryReserve(ctx context.Context, bytes int) bool {
	s, _ := ctx.Value(contextKey{}).(*scope)
	if s == nil || bytes <= 0 {
		return true
	}
	s.account.budget.mu.Lock()
	defer s.account.budget.mu.Unlock()
	return s.take(bytes, share)
}

func (share Share) of(bytes int) int { return int(float64(share) * float64(bytes)) }

// Release gives back memory that was reserved with the same context.
func Release(ctx context.Context, bytes int) {
	if s, _ := ctx.Value(contextKey{}).(*scope); s != nil && bytes > 0 {
		s.release(bytes, false)
	}
}

func (s *scope) ended() bool { return s != nil && (s.closed || s.parent.ended()) }

func (s *scope) add(bytes int) {
	for ; s != nil; s = s.parent {
		s.held += bytes
	}
}

// take reserves bytes if there is room. The caller holds the lock.
func (s *scope) take(bytes int, share Share) bool {
	switch a, b := s.account, s.account.budget; {
	case s.ended(): // nobody would give it back
		return true
	case share == everything && bytes <= b.allowance-a.small && bytes <= b.small-b.smallUsed:
		a.small, b.smallUsed = a.small+bytes, b.smallUsed+bytes
	case bytes <= share.of(b.large)-b.largeUsed:
		if a.large == 0 {
			b.holders++
		}
		a.large, b.largeUsed = a.large+bytes, b.largeUsed+bytes
	default:
		return false
	}
	s.add(bytes)
	return true
}

// takeOrQueue reserves bytes, or refuses, or returns a channel to wait on before trying again.
func (s *scope) takeOrQueue(bytes int, share Share) (wait <-chan struct{}, err error) {
	a, b := s.account, s.account.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	switch most := share.of(b.large); {
	case s.take(bytes, share):
		return nil, nil
	case bytes > most-a.large:
		return nil, fault.Invalid.Errorf("this request needs more than %d MiB of memory: choose a shorter range, a longer window, or fewer series, aggregates or columns", most>>20)
	case a.large > 0:
		// If every holder waited for more, none would ever give any back.
		if b.waiting[a] = true; len(b.waiting) == b.holders {
			delete(b.waiting, a)
			return nil, ErrBusy
		}
	}
	return b.freed, nil
}

func (s *scope) release(bytes int, closing bool) {
	a, b := s.account, s.account.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.ended() {
		return
	}
	bytes, s.closed = min(bytes, s.held), closing
	s.add(-bytes)
	large := min(bytes, a.large)
	a.large, b.largeUsed = a.large-large, b.largeUsed-large
	a.small, b.smallUsed = a.small-(bytes-large), b.smallUsed-(bytes-large)
	if large > 0 && a.large == 0 {
		b.holders--
	}
	if bytes > 0 {
		clear(b.waiting)
		close(b.freed)
		b.freed = make(chan struct{})
	}
}
