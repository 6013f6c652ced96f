package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const superuser = "countersign"

// initialize builds the cluster under another name and renames it, so a data
// folder is always whole and never has to be deleted on a guess.
func (c *cluster) initialize(ctx context.Context, bin string) error {
	staging := c.path("data.init")
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := c.initdb(ctx, bin, staging); err != nil {
		return err
	}
	return errors.Join(Rename(staging, c.data()), syncFolder(filepath.Dir(c.dir)))
}

// Rename gives a finished draft its name in the same folder, and returns once that is on disk.
func Rename(draft, path string) error {
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func (c *cluster) initdb(ctx context.Context, bin, data string) error {
	// Trust is safe because only the owner can reach the socket.
	cmd := exec.Command(filepath.Join(bin, "initdb"),
		"--username="+superuser, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--data-checksums", "--no-instructions")
	initdb, err := c.launch(ctx, cmd, data, syscall.SIGKILL)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		initdb.end(shortGrace, syscall.SIGKILL)
		return ctx.Err()
	case <-initdb.exited:
	}
	if initdb.err != nil {
		return fmt.Errorf("initdb failed: %w", initdb.err)
	}
	return nil
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
