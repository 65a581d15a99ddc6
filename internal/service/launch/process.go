// Package launch runs servers as child processes, for tests and the local cluster.
package launch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// startTimeout is generous because a busy machine starts MinIO slowly.
	startTimeout = 2 * time.Minute
	// stopTimeout is how long a process has to end before it is killed.
	stopTimeout = 20 * time.Second
	// keptBytes is how much of the end of a process's output is kept.
	keptBytes = 64 << 10
)

// What `voxkiln serve` and `voxkiln worker` print when they are ready.
const (
	Serving     = "voxkiln is serving on "
	WorkerReady = "voxkiln worker is ready"
)

var errExited = errors.New("it exited")

// A Process is a server that has said it is ready.
type Process struct {
	// Announced is the rest of the line in which it said so, such as an address.
	Announced string

	cmd    *exec.Cmd
	output *output
	done   chan struct{}
}

// Start runs cmd and waits for it to print a line that contains ready. If
// cmd.Stderr is set, it gets a copy of all output. On Linux the process dies
// with this one.
func Start(cmd *exec.Cmd, ready string) (*Process, error) {
	p := &Process{
		cmd:    cmd,
		output: &output{echo: cmd.Stderr, marker: ready, ready: make(chan string, 1)},
		done:   make(chan struct{}),
	}
	cmd.Stdout, cmd.Stderr = p.output, p.output
	cmd.SysProcAttr = tiedToParent()
	cmd.WaitDelay = time.Second // Its own children may hold the pipe open.

	started := make(chan error)
	go func() {
		// Linux kills the child when the thread that started it ends, so keep the thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // ProcessState has the result.
		}
	}()
	name := filepath.Base(cmd.Path)
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}

	select {
	case p.Announced = <-p.output.ready:
		return p, nil
	case <-p.done:
		return nil, fmt.Errorf("start %s: %w (%s) after printing:\n%s", name, errExited, cmd.ProcessState, p.Output())
	case <-time.After(startTimeout):
		p.Kill()
		return nil, fmt.Errorf("start %s: it did not print %q within %s, only:\n%s", name, ready, startTimeout, p.Output())
	}
}

// Stop asks the process to end, kills it if it does not, and waits. It returns
// an error unless the exit code is 0.
func (p *Process) Stop() error {
	if p.cmd.Process.Signal(syscall.SIGTERM) == nil {
		select {
		case <-p.done:
		case <-time.After(stopTimeout):
		}
	}
	p.Kill()
	if state := p.cmd.ProcessState; !state.Success() {
		return fmt.Errorf("%s ended with %s", filepath.Base(p.cmd.Path), state)
	}
	return nil
}

// Kill ends the process at once, and waits.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.done
}

// Signal sends the process a signal, such as one that freezes it.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// CPU returns the processor time of a process that has ended, with that of the children it waited for.
func (p *Process) CPU() time.Duration {
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

// Again starts a process that has ended once more, with the same arguments and environment.
func (p *Process) Again() (*Process, error) {
	cmd := exec.Command(p.cmd.Path, p.cmd.Args[1:]...)
	cmd.Env = p.cmd.Env
	return Start(cmd, p.output.marker)
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Output returns the end of what the process has printed.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return string(p.output.tail)
}

// An output keeps the end of a stream, and sends what follows the first marker on its line.
type output struct {
	echo   io.Writer
	marker string
	ready  chan string

	mu   sync.Mutex
	tail []byte
	sent bool
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail = append(o.tail, p...)
	if !o.sent {
		for line := range strings.Lines(string(o.tail)) {
			if _, rest, found := strings.Cut(line, o.marker); found && strings.HasSuffix(line, "\n") {
				o.ready <- strings.TrimSpace(rest)
				o.sent = true
				break
			}
		}
	}
	o.tail = o.tail[max(0, len(o.tail)-keptBytes):]
	if o.echo != nil {
		_, _ = o.echo.Write(p) // A failed copy must not stall the server.
	}
	return len(p), nil
}
