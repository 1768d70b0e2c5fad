//go:build !linux

package child

import (
	"os/exec"
	"syscall"
)

// Tie leaves the command in the terminal's process group, where Ctrl-C reaches it.
func Tie(*exec.Cmd) {}

func (p *Process) signalAll(signal syscall.Signal) {
	if p.process.Signal(signal) != nil {
		_ = p.process.Kill() // Windows has no other signal; this fails only if the process has ended
	}
}
