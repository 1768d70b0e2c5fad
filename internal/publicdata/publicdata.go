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

// Read returns a file such as "readings/nab_ambient_temperature.csv", or skips the test where it is absent.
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
	content, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the public data file %s is not in %s; set %s to the directory that has it", name, dir, Variable)
	}
	if err != nil {
		t.Fatal(err)
	}
	return content
}
