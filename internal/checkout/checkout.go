// Package checkout finds the project's files for tests and tools, which run in directories of their own.
package checkout

import (
	"errors"
	"os"
	"path/filepath"
)

// Root returns the nearest directory, from the working directory upwards, that holds go.mod.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("run this inside a checkout of Zero Row: no go.mod was found here or above")
		}
		dir = parent
	}
}
