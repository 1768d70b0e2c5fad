package child

import (
	"os/exec"
	"syscall"
)

// tieToParent also keeps the terminal's Ctrl-C from the child, so that the parent can stop things in order.
func tieToParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
