// Package child runs servers for tests and tools, so that none outlives the program that started it.
package child

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Process is a started command.
type Process struct {
	process *os.Process
	done    chan struct{}
}

// Start starts the command. On Linux it dies with this process, even if that panics or is killed.
func Start(command *exec.Cmd) (*Process, error) {
	Tie(command)
	p := &Process{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux ties the child to the thread that started it, so that thread must last as long.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		err := command.Start()
		p.process = command.Process
		started <- err
		if err == nil {
			_ = command.Wait() // the caller finds how it ended in command.ProcessState
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.process.Pid }

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) error { return p.process.Signal(signal) }

// Kill ends the process at once, as a crash would, and waits until it is gone.
func (p *Process) Kill() {
	p.signalAll(syscall.SIGKILL)
	<-p.done
}

// Stop asks the process to end, and kills it if it has not after the grace period.
func (p *Process) Stop(grace time.Duration) {
	p.signalAll(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}
