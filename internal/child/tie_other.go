//go:build !linux

package child

import "os/exec"

// tieToParent leaves the child in the terminal's process group, where Ctrl-C reaches it.
func tieToParent(*exec.Cmd) {}
