package child

import (
	"os/exec"
	"syscall"
)

// Tie makes a command die with this process. It also keeps the terminal's Ctrl-C from the command,
// so that this process can stop things in order.
func Tie(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// signalAll signals the process and those that it started, such as the test binaries of go test.
func (p *Process) signalAll(signal syscall.Signal) {
	select {
	case <-p.done: // its id may belong to another by now
	default:
		_ = syscall.Kill(-p.Pid(), signal) // fails only if all have ended
	}
}
