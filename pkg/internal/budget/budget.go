// Package budget bounds the memory of all requests in the process together.
//
// A request opens an Account, and reserves memory before it allocates it. Its
// first few MiB come from a pool of their own, so that small panels and alerts
// pass while large requests wait.
package budget

import (
	"context"
	"slices"
	"sync"

	"zerorow/pkg/internal/fault"
)

// Process is the one budget that all data sources share.
var Process = New(512<<20, 64<<20, 2<<20)

// Budget is an amount of memory.
type Budget struct {
	large, small, allowance int

	mu                   sync.Mutex
	largeUsed, smallUsed int
	holders              []*Account    // of large memory, in the order in which they first got some
	freed                chan struct{} // closed and replaced whenever memory comes back
}

// New returns a budget with a small pool for the first allowance bytes of each
// account, and a large pool for the rest.
func New(large, small, allowance int) *Budget {
	return &Budget{large: large, small: small, allowance: allowance, freed: make(chan struct{})}
}

// Account is the memory of one request. It is safe for concurrent use.
type Account struct {
	budget       *Budget
	small, large int
}

type contextKey struct{}

// Open returns a context whose reservations go to a new Account.
func (b *Budget) Open(ctx context.Context) (context.Context, *Account) {
	a := &Account{budget: b}
	return context.WithValue(ctx, contextKey{}, a), a
}

// Close gives back all that the account holds.
func (a *Account) Close() { a.release(a.budget.large + a.budget.allowance) }

var errBusy = fault.Busy.Errorf("other requests are using the plugin's memory: try again in a moment, or ask for less")

// Reserve takes memory for the context's request, until Release or the request's
// end. It waits its turn or refuses. Without an Account it does nothing.
//
// It takes a lock, so reserve for a page or a batch, not for each row.
func Reserve(ctx context.Context, bytes int) error {
	a, _ := ctx.Value(contextKey{}).(*Account)
	if a == nil || bytes <= 0 {
		return nil
	}
	for {
		freed, err := a.take(bytes)
		if freed == nil {
			return err
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return errBusy
		}
	}
}

// Release gives back memory that was reserved with the same context.
func Release(ctx context.Context, bytes int) {
	if a, _ := ctx.Value(contextKey{}).(*Account); a != nil && bytes > 0 {
		a.release(bytes)
	}
}

// take reserves bytes, or refuses, or returns a channel to wait on before trying again.
func (a *Account) take(bytes int) (wait <-chan struct{}, err error) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case a.small+bytes <= b.allowance && b.smallUsed+bytes <= b.small:
		a.small, b.smallUsed = a.small+bytes, b.smallUsed+bytes
	case a.large+bytes > b.large:
		return nil, fault.Invalid.Errorf("this request needs more than %d MiB of memory: choose a shorter range, a longer window, or fewer series or aggregates", b.large>>20)
	case b.largeUsed+bytes <= b.large:
		if a.large == 0 {
			b.holders = append(b.holders, a)
		}
		a.large, b.largeUsed = a.large+bytes, b.largeUsed+bytes
	case a.large > 0 && b.holders[0] != a:
		// Holders that waited for each other would never end, so only the first may.
		return nil, errBusy
	default:
		return b.freed, nil
	}
	return nil, nil
}

func (a *Account) release(bytes int) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	large := min(bytes, a.large)
	small := min(bytes-large, a.small)
	a.large, b.largeUsed = a.large-large, b.largeUsed-large
	a.small, b.smallUsed = a.small-small, b.smallUsed-small
	if large > 0 && a.large == 0 {
		b.holders = slices.DeleteFunc(b.holders, func(holder *Account) bool { return holder == a })
	}
	close(b.freed)
	b.freed = make(chan struct{})
}
