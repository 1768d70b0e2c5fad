// Package slice has the three functions on slices that reading and proposing a mapping use throughout.
package slice

import "slices"

// Map converts each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Filter returns the wanted items in a new slice.
func Filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// Distinct returns the first item of each id.
func Distinct[T any, ID comparable](items []T, id func(T) ID) []T {
	seen := map[ID]bool{}
	return Filter(items, func(item T) bool {
		first := !seen[id(item)]
		seen[id(item)] = true
		return first
	})
}
