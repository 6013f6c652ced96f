package harness

import "syscall"

// diesWithParent ends a process, even a frozen one, when the tests are killed.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
