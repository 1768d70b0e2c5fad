// Package visibility reads the labels that guard datapoints, zones and map
// features, and decides whom they let in. It does no I/O.
//
// The syntax is that of Accumulo's access expressions:
//
//	ops&(eu|"north america")
//
// A word is letters, digits and _ - . : / or any text in double quotes, with \"
// and \\ as escapes. & and | need parentheses to be mixed. There is no negation
// and no white space. An empty expression is public.
package visibility

// Limits of one expression.
const (
	MaxLength = 4096 // bytes
	MaxDepth  = 32   // nested parentheses
)

// Check refuses a malformed expression. Its error gives the position and what was expected.
func Check(expression string) error {
	_, err := evaluate(expression, nil)
	return err
}

// Clearance is the set of words that a caller holds. The zero Clearance holds
// none, and so sees only what is public.
type Clearance map[string]bool

// NewClearance returns the clearance that holds these words, given without
// quotes or escapes.
func NewClearance(words ...string) Clearance {
	held := make(Clearance, len(words))
	for _, word := range words {
		held[word] = true
	}
	return held
}

// Allows reports whether c satisfies the expression. A malformed one allows
// nobody. It allocates only for escapes, so it may be called for every row.
func (c Clearance) Allows(expression string) bool {
	allowed, err := evaluate(expression, c)
	return err == nil && allowed
}
