// Package publicdata gives tests the public data sets that are kept outside the repository.
package publicdata

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"zerorow/internal/checkout"
)

// Variable names the directory that holds the data sets. The default is shared/data beside the checkout.
const Variable = "ZEROROW_PUBLIC_DATA"

// Read returns a file such as "readings/nab_ambient_temperature.csv". It skips the test where
// there is no public data, and fails it where there is some but not this file.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	dir := os.Getenv(Variable)
	if dir == "" {
		root, err := checkout.Root()
		if err != nil {
			t.Fatal(err)
		}
		dir = filepath.Join(root, "..", "shared", "data")
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		t.Skipf("there is no public data in %s; set %s to the directory that has %s", dir, Variable, name)
	}
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}
